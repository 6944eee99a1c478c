import { BadInput, checkOptionNames } from "#evidence";
import type { ControlOptions } from "./types.js";

const OPTIONS = "methods follow atomic oneWay faults maxDelay maxFaults error classify patience waiters library".split(
  " ",
);

const isNames = (value: unknown): boolean => Array.isArray(value) && value.every((each) => typeof each === "string");

function isEmpty(options: unknown): boolean {
  for (const _key in options as object) return false;
  return typeof options === "object" && options !== null && !Array.isArray(options);
}

/** Refuses options that would silently control less than was meant, such as a misspelt one. */
export function checkOptions(name: string, options: ControlOptions): void {
  if (isEmpty(options)) return;
  const need = (holds: boolean, what: string): void => {
    if (!holds) throw new BadInput(`control("${name}"): ${what}`);
  };
  checkOptionNames(`control("${name}")`, options, OPTIONS);
  for (const [key, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (key === "methods") need(isNames(value), "methods must be a list of names");
    if (key === "follow" || key === "oneWay") {
      need(typeof value === "boolean" || isNames(value), `${key} must be true, or a list of names`);
    }
    if (key === "atomic") need(typeof value === "boolean", "atomic must be true or false");
    if (key === "classify" || key === "error") need(typeof value === "function", `${key} must be a function`);
  }
}
