import { BLIND, EAGER, type Machine, NONE, OVERWRITES, UNSEEN } from "../machine.js";
import type { Operation } from "../operation.js";
import { textOf } from "../rules.js";
import { numberIn } from "../values.js";

/**
 * A text that is read, written and appended to. No text is ever built: a state is a prefix of what some read returned,
 * and every other text is the one state `UNSEEN`. So n concurrent appends have a few orders worth trying, not n!.
 */
export function textMachine(operations: readonly Operation[], init: unknown): Machine {
  const outputs: string[] = [];
  for (const { verb, value } of operations) if (verb === "read" && typeof value === "string") outputs.push(value);
  const prefixes = new Prefixes(outputs);

  const traits: number[] = [];
  const kinds: number[] = [];
  /** The state that a write leaves. */
  const written: number[] = [];
  const suffixes = new Map<unknown, number>();
  for (const { verb, value } of operations) {
    const state = verb === "write" ? prefixes.extend(0, textOf(value)) : NONE;
    written.push(state);
    traits.push(verb === "write" ? BLIND | OVERWRITES : verb === "append" ? BLIND : EAGER);
    kinds.push(verb === "append" ? numberIn(suffixes, value) : -2 - state);
  }
  return {
    init: prefixes.extend(0, textOf(init)),
    traits,
    kinds,
    get bytes() {
      return prefixes.bytes;
    },
    step(state, op) {
      const { verb, value } = operations[op]!;
      if (verb === "write") return written[op]!;
      if (verb === "append") return state === UNSEEN ? UNSEEN : prefixes.extend(state, value as string);
      return verb === "nothing" || (state !== UNSEEN && prefixes.spells(state, value)) ? state : NONE;
    },
  };
}

const BYTES_PER_PREFIX = 80;

/** Numbers the prefixes of some texts as they are met. Each is a length and a range of the sorted texts; 0 is "". */
class Prefixes {
  readonly #texts: string[];
  readonly #lengths = [0];
  readonly #firsts = [0];
  readonly #ends: number[];
  readonly #numbers = new Map<number, number>();

  constructor(texts: string[]) {
    this.#texts = texts.sort();
    this.#ends = [texts.length];
  }

  get bytes(): number {
    return this.#lengths.length * BYTES_PER_PREFIX;
  }

  spells(prefix: number, text: unknown): boolean {
    // A text sorts before every longer one that it begins.
    const first = this.#texts[this.#firsts[prefix]!]!;
    return first.length === this.#lengths[prefix] && first === text;
  }

  extend(prefix: number, suffix: string): number {
    if (suffix === "") return prefix;
    const texts = this.#texts;
    const from = this.#lengths[prefix]!;
    const length = from + suffix.length;
    let first = this.#firsts[prefix]!;
    let end = this.#ends[prefix]!;
    for (let high = end; first < high;) {
      const middle = (first + high) >>> 1;
      if (texts[middle]!.slice(from, length) < suffix) first = middle + 1;
      else high = middle;
    }
    if (first === end || !texts[first]!.startsWith(suffix, from)) return UNSEEN;
    const number = 1 + numberIn(this.#numbers, length * texts.length + first);
    if (number < this.#lengths.length) return number;

    for (let low = first + 1; low < end;) {
      const middle = (low + end) >>> 1;
      if (texts[middle]!.startsWith(suffix, from)) low = middle + 1;
      else end = middle;
    }
    this.#lengths.push(length);
    this.#firsts.push(first);
    this.#ends.push(end);
    return number;
  }
}
