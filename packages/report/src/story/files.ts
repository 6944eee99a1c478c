/** System calls on files, in few words. */
import type { Event } from "#evidence";
import { briefText } from "../value/text.js";

/** Each of these makes several system calls, and records the name of one after its path. */
const WHOLE_FILE = new Set(["fs.readFile", "fs.writeFile", "fs.appendFile"]);

/** What a call of `node:fs` that nobody wrapped was given. */
export function fileOperandsOf(event: Event): string[] | undefined {
  if (event.kind !== "call" || !event.io || !event.name.startsWith("fs.")) return undefined;
  const { input } = event;
  return Array.isArray(input) && input.every((each) => typeof each === "string") ? input : undefined;
}

/** `open`, both for `fs.open` and for that part of `fs.writeFile`. */
export function systemCallOf(event: Event): string | undefined {
  const operands = fileOperandsOf(event);
  return operands && (WHOLE_FILE.has(event.name) ? operands[1] : event.name.slice("fs.".length));
}

/** `fs.rename("…/a", "…/b")`, or `fs.writeFile("…/log"): open`. */
export function fileLabel(name: string, operands: string[], room: number): string {
  const isPart = WHOLE_FILE.has(name) && /^\w{1,20}$/.test(operands[1] ?? "");
  const paths = (isPart ? operands.slice(0, 1) : operands).map((path) => briefText(endOf(path, room / 3), room / 2));
  return `${name}(${paths.join(", ")})${isPart ? `: ${operands[1]}` : ""}`;
}

/** A run's paths begin alike, so one that is long keeps its last name, and the folders before it that fit. */
function endOf(path: string, room: number): string {
  if (path.length <= room) return path;
  const fits = path.indexOf("/", path.length - room);
  const from = fits === -1 ? path.lastIndexOf("/") : fits;
  // A long last name, such as a hash, keeps its end too.
  const longest = Math.floor(1.25 * room);
  return path.length - from > longest ? `…${path.slice(-longest)}` : from > 0 ? `…${path.slice(from)}` : path;
}

/** `ENOENT`. The message would only repeat the call and its path. */
export function errorCodeOf(error: unknown): string | undefined {
  const { code } = (error ?? {}) as { code?: unknown };
  return typeof code === "string" && /^E[A-Z0-9]{1,20}$/.test(code) ? code : undefined;
}
