/** The built-in models' semantics at their plainest. Every order that the search finds is replayed through these. */
import { doubt } from "../claim.js";
import { Undecidable } from "./model.js";
import { isCollection, type Operation } from "./operation.js";
import type { Representatives } from "./values.js";

export const ILLEGAL = Symbol("illegal");

/** One object, changed in place so that a replay costs no more than the history is long. */
export interface Replica {
  /** Applies an operation, and says whether it was legal. */
  apply(operation: Operation): boolean;
  state(): unknown;
}

export type Rules = (init: unknown, values: Representatives) => Replica;

/** A single value: a register, a key's text, a lock or a counter. Nil stands for `absent`. */
export const cellRules =
  (absent: unknown): Rules =>
  (init, values) => {
    let state = values.of(init) ?? absent;
    return {
      state: () => state,
      apply({ verb, value, to }) {
        if (verb === "read") return state === value;
        if (verb === "differs") return state !== value;
        if (verb === "cas" && state !== value) return false;
        if (verb === "cas") state = to;
        else if (verb === "write") state = value;
        else if (verb === "add") state = (state as number) + (value as number);
        else if (verb === "append") state = textOf(state) + (value as string);
        return true;
      },
    };
  };

export function textOf(state: unknown): string {
  if (typeof state === "string") return state;
  throw new Undecidable(doubt("unknown-operation", "the kv model cannot append to a value that is not a string"));
}

const itemsOf = (init: unknown, values: Representatives): unknown[] =>
  isCollection(init) ? Array.from(init, (item) => values.of(item)) : [];

export const setRules: Rules = (init, values) => {
  const members = new Set(itemsOf(init, values));
  return {
    state: () => [...members],
    apply({ verb, value }) {
      if (verb === "add") members.add(value);
      if (verb !== "read") return true;
      return value instanceof Set && value.size === members.size && [...value].every((member) => members.has(member));
    },
  };
};

export const queueRules: Rules = (init, values) => {
  const items = itemsOf(init, values);
  let head = 0;
  return {
    state: () => items.slice(head),
    apply({ verb, value }) {
      if (verb === "enqueue") return items.push(value) > 0;
      const front = head < items.length ? items[head++] : null;
      return verb === "discard" || front === value;
    },
  };
};
