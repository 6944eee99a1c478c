import type { Action } from "#evidence";

const MAX_LENGTH = 80;
const MAX_STATES = 4;

/** Says which operation cannot be placed, and what it would have met. */
export function describeFailure({ actor, name, input, output }: Action, placed: number, states: unknown[]): string {
  const operation = `${name}(${brief(input)})${output === undefined ? "" : ` → ${brief(output)}`} by ${actor}`;
  const shown = states.slice(0, MAX_STATES).map(brief).join(" or ");
  const more = states.length > MAX_STATES ? ", among others" : "";
  return `no legal order has a place for ${operation}: after ${placed} operation${placed === 1 ? "" : "s"} the state could be ${shown}${more}`;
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
