/**
 * Jepsen's independent keys: every value is a pair of a key and the value proper. A printed pair looks like any other
 * vector, so the operations have to show it: a read of `[k nil]`, or a cas of `[k [from to]]`.
 */
import { isDeepStrictEqual } from "node:util";
import type { Action } from "#evidence";
import { QUERIES } from "./entry.js";

export type Operation = Action<{ f: string; key?: unknown; value: unknown }>;

const isPair = (value: unknown): value is [unknown, unknown] => Array.isArray(value) && value.length === 2;
const isKeyed = (value: unknown): value is [unknown, unknown] => isPair(value) && typeof value[0] !== "object";

export function showsIndependentKeys(operations: readonly Operation[]): boolean {
  let [allKeyed, anyQuery] = [true, false];
  for (const { input } of operations) {
    const { f, key, value } = input;
    if (key !== undefined) return false;
    if (!isKeyed(value)) allKeyed = false;
    else if (f === "cas" ? isPair(value[1]) : QUERIES.has(f) && value[1] === null) return true;
    else if (f === "cas") allKeyed = false;
    else anyQuery ||= QUERIES.has(f);
  }
  return allKeyed && anyQuery;
}

/**
 * Whether a set's or a queue's contents come with no key before them. One such list, as `[7 1]` under the key 7, can
 * look like a key and a value, so the other lists have to show it.
 */
export function showsBareLists(operations: readonly Operation[]): boolean {
  const added = new Set<unknown>();
  for (const { input } of operations) {
    if ((input.f === "add" || input.f === "enqueue") && isPair(input.value)) added.add(input.value[1]);
  }
  const lists = operations.filter(({ input, output }) => givesList(input.f) && Array.isArray(output));
  const areKeyed = ({ input, output }: Operation): boolean =>
    isPair(output) && (!isPair(input.value) || isDeepStrictEqual(output[0], input.value[0]));
  const areMembers = ({ output }: Operation): boolean => !isPair(output) || output.every((item) => added.has(item));
  return added.size > 0 && lists.some((each) => !areKeyed(each) && areMembers(each));
}

const givesList = (f: string): boolean => f === "read" || f === "get" || f === "drain";

/** Moves an operation's key out of its value and its output. Returns what is wrong, if it cannot. */
export function splitKey(operation: Operation, areListsBare: boolean): string | undefined {
  const { input, output, outcome } = operation;
  const { f } = input;
  const asksNothing = input.value === null && QUERIES.has(f);
  if (asksNothing && outcome !== "ok" && (f === "read" || f === "get")) return undefined;
  const pair = asksNothing && isPair(output) ? [output[0], null] : input.value;
  if (!isPair(pair)) return `the value of this ${f} is not [key value], though the history has independent keys`;
  const [key, value] = pair;
  operation.input = { f, key, value };
  // Some clients complete with the bare value.
  if (!isPair(output) || (areListsBare && givesList(f))) return undefined;
  operation.output = output[1];
  return output[0] === key || isDeepStrictEqual(output[0], key) ? undefined : `this ${f} completes with another key`;
}
