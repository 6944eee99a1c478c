import { firstUnopened, type History } from "../history.js";
import { BLIND, EAGER, type Machine, NONE, OVERWRITES, UNSEEN } from "../machine.js";
import type { Operation } from "../operation.js";
import { textOf } from "../rules.js";
import { numberIn } from "../values.js";
import { Prefixes } from "./prefixes.js";

/**
 * A text that is read, written and appended to. No text is ever built: a state is a prefix of what some read returned,
 * and every other text is the one state `UNSEEN`. So n concurrent appends have a few orders worth trying, not n!.
 */
export function textMachine(operations: readonly Operation[], init: unknown, history: History): Machine {
  const readsOf = new Map<string, number[]>();
  for (let op = 0; op < operations.length; op++) {
    const { verb, value } = operations[op]!;
    if (verb === "read" && typeof value === "string" && !readsOf.get(value)?.push(op)) readsOf.set(value, [op]);
  }
  const texts = [...readsOf.keys()].sort();
  const reads = texts.map((text) => readsOf.get(text)!);
  const prefixes = new Prefixes(texts);

  const traits: number[] = [];
  const kinds: number[] = [];
  /** The state that a write leaves. */
  const written: number[] = [];
  const suffixes = new Map<unknown, number>();
  for (let op = 0; op < operations.length; op++) {
    const { verb, value } = operations[op]!;
    const state = verb === "write" ? prefixes.extend(0, textOf(value)) : NONE;
    written.push(state);
    traits.push(verb === "write" ? BLIND | OVERWRITES : verb === "append" ? BLIND : EAGER);
    kinds.push(verb === "append" ? numberIn(suffixes, value) : -2 - state);
  }
  const start = prefixes.extend(0, textOf(init));
  const origins = prefixes.cover([start, ...written]);
  return {
    init: start,
    traits,
    kinds,
    get bytes() {
      return prefixes.bytes;
    },
    step(state, op) {
      const { verb, value } = operations[op]!;
      if (verb === "write") return written[op]!;
      if (verb === "append") return state === UNSEEN ? UNSEEN : prefixes.extend(state, value as string);
      return verb === "nothing" || (state !== UNSEEN && prefixes.textOf(state) === value) ? state : NONE;
    },
    // A text that can grow from only one write is lost for good once the state stops being a prefix of it.
    strands(state, next, place) {
      if (state === UNSEEN) return Infinity;
      let text = prefixes.firsts[state]!;
      let stranded = Infinity;
      if (prefixes.textOf(state) !== undefined) {
        if (origins[text] === 1) stranded = firstUnopened(history, reads[text]!, place);
        text++;
      }
      // Longer texts are read later, so once a read begins after the best so far, the rest will not beat it.
      for (; prefixes.begins(state, text) && !prefixes.begins(next, text) && origins[text] === 1; text++) {
        if (history.opens[reads[text]![0]!]! > stranded) break;
        stranded = Math.min(stranded, reads[text]![0]!);
      }
      return stranded;
    },
    stateAfter(op) {
      const { verb, value } = operations[op]!;
      return verb === "read" && typeof value === "string" ? prefixes.extend(0, value) : written[op]!;
    },
  };
}
