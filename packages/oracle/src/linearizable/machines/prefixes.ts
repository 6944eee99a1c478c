import { firstWhere } from "#algorithms";
import { NONE, UNSEEN } from "../machine.js";
import { numberIn } from "../values.js";

const BYTES_PER_PREFIX = 80;

/** Numbers the prefixes of some texts as they are met. Each is a length and a range of the sorted texts; 0 is "". */
export class Prefixes {
  readonly firsts = [0];
  readonly #ends: number[];
  readonly #lengths = [0];
  readonly #numbers = new Map<number, number>();

  constructor(private readonly texts: readonly string[]) {
    this.#ends = [texts.length];
  }

  get bytes(): number {
    return this.#lengths.length * BYTES_PER_PREFIX;
  }

  /** The text that a prefix is the whole of, if there is one. It sorts before every longer one. */
  textOf(prefix: number): string | undefined {
    const first = this.texts[this.firsts[prefix]!];
    return first?.length === this.#lengths[prefix] ? first : undefined;
  }

  begins(prefix: number, text: number): boolean {
    return prefix !== UNSEEN && this.firsts[prefix]! <= text && text < this.#ends[prefix]!;
  }

  /** For each text, how many of these prefixes begin it. */
  cover(prefixes: readonly number[]): Int32Array {
    const counts = new Int32Array(this.texts.length + 1);
    for (const prefix of prefixes) {
      if (prefix === NONE || prefix === UNSEEN) continue;
      counts[this.firsts[prefix]!]!++;
      counts[this.#ends[prefix]!]!--;
    }
    for (let text = 1; text < counts.length; text++) counts[text]! += counts[text - 1]!;
    return counts;
  }

  extend(prefix: number, suffix: string): number {
    if (suffix === "") return prefix;
    const { texts } = this;
    const from = this.#lengths[prefix]!;
    const length = from + suffix.length;
    const end = this.#ends[prefix]!;
    const first = firstWhere(this.firsts[prefix]!, end, (text) => texts[text]!.slice(from, length) >= suffix);
    if (first === end || !texts[first]!.startsWith(suffix, from)) return UNSEEN;
    const number = 1 + numberIn(this.#numbers, length * texts.length + first);
    if (number < this.#lengths.length) return number;
    this.#lengths.push(length);
    this.firsts.push(first);
    this.#ends.push(firstWhere(first + 1, end, (text) => !texts[text]!.startsWith(suffix, from)));
    return number;
  }
}
