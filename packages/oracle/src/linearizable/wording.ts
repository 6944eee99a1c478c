import type { Action } from "#evidence";
import type { OperationInput } from "./operation.js";

const MAX_LENGTH = 80;
const MAX_STATES = 4;

/** Says which operation cannot be placed, and what it would have met. */
export function describeFailure({ actor, name, input, output }: Action, key: unknown, states: unknown[]): string {
  const { f, value } = (input ?? {}) as Partial<OperationInput>;
  const [verb, argument] = typeof f === "string" ? [f, value] : [name, input];
  const call = `${verb}(${argument === undefined || argument === null ? "" : brief(argument)})`;
  const answer = output === undefined ? "" : ` → ${brief(output)}`;
  const where = key === null ? "" : ` on key ${brief(key)}`;
  const shown = [...new Set(states.map(brief))];
  const met = shown.slice(0, MAX_STATES).join(" or ") + (shown.length > MAX_STATES ? ", among others" : "");
  return `no legal order has a place for ${call}${answer} by ${actor}${where}: the state could be ${met}`;
}

/** JSON, with the middle of a long value left out: appends differ at the end. */
function brief(value: unknown): string {
  let text: string;
  try {
    text = JSON.stringify(value, plain) ?? String(value);
  } catch {
    text = "a value that contains itself";
  }
  return text.length <= MAX_LENGTH ? text : `${text.slice(0, MAX_LENGTH / 2)}…${text.slice(-MAX_LENGTH / 2)}`;
}

function plain(_key: string, value: unknown): unknown {
  if (value instanceof Set || value instanceof Map) return [...value];
  return typeof value === "bigint" ? String(value) : value;
}
