import type { Spares } from "./spares.js";
import { grown } from "./trail.js";

// A node is a run of cells, known by its offset. These are its fields.
/** Every operation that ended before this place has been dealt with. */
export const PLACE = 0;
export const STATE = 1;
/** The spare operations that its path took. */
export const TAB = 2;
export const PATH = 3;
/** The next move to try. */
export const CURSOR = 4;
/** 1 if its last move could have waited, and nothing has yet made use of it. */
export const IDLE = 5;
/** A place that no path through this node can pass. */
export const DOOM = 6;
/** How many entries follow. */
export const SIZE = 7;
const HASH = 8;
const CHAIN = 9;
/**
 * The operations that are open and not placed, by deadline: twice the number, plus `OWED` if it must take effect. So a
 * node's size follows the concurrency, where a set of all placed operations would follow the history's length.
 */
export const ENTRIES = 10;
export const OWED = 1;

/** Every node that a search has reached. The next one is drafted in place, at `top`. */
export class Nodes {
  cells: Int32Array;
  /** Offset 0 ends a chain, so no node has it. */
  top = 1;
  /** How many nodes have been compared. */
  compared = 0;
  #buckets: Int32Array;
  #count = 0;

  constructor(
    expected: number,
    private readonly spares: Spares,
  ) {
    this.cells = new Int32Array(expected * (ENTRIES + 3));
    this.#buckets = new Int32Array(2 << (32 - Math.clz32(expected)));
  }

  get bytes(): number {
    return this.cells.byteLength + this.#buckets.byteLength;
  }

  /** The cells, grown if need be to this length. */
  reserve(length: number): Int32Array {
    return length > this.cells.length ? (this.cells = grown(this.cells, length)) : this.cells;
  }

  /** Keeps the draft, unless a known node can do all that it can. Hashes only find candidates: cells decide. */
  keepDraft(): boolean {
    const { cells, top: draft } = this;
    const end = draft + ENTRIES + cells[draft + SIZE]!;
    let hash = Math.imul(cells[draft + PLACE]!, 0x2c1b3c6d) ^ cells[draft + STATE]!;
    for (let at = draft + ENTRIES; at < end; at++) {
      if (cells[at]! & OWED) hash = Math.imul(hash ^ (hash >>> 15), 0x297a2d39) ^ cells[at]!;
    }
    hash = Math.imul(hash ^ (hash >>> 15), 0x297a2d39) >>> 2;
    const bucket = hash & (this.#buckets.length - 1);
    for (let node = this.#buckets[bucket]!; node !== 0; node = cells[node + CHAIN]!) {
      if (cells[node + HASH] === hash && this.#dominates(node, draft)) return false;
    }
    cells[draft + HASH] = hash;
    cells[draft + CHAIN] = this.#buckets[bucket]!;
    this.#buckets[bucket] = draft;
    this.top = end;
    if (++this.#count > this.#buckets.length) this.#rehash();
    return true;
  }

  /** Whether a node owes what the draft owes, and has every optional operation that the draft has left. */
  #dominates(node: number, draft: number): boolean {
    const { cells } = this;
    this.compared++;
    if (cells[node + PLACE] !== cells[draft + PLACE] || cells[node + STATE] !== cells[draft + STATE]) return false;
    // In a looser search, a path that could not really happen may be doomed where a real one to the same node is not.
    if (cells[node + DOOM]! < cells[draft + DOOM]!) return false;
    let theirs = draft + ENTRIES;
    const theirEnd = theirs + cells[draft + SIZE]!;
    for (let at = node + ENTRIES, end = at + cells[node + SIZE]!; at < end; at++) {
      if (theirs < theirEnd && cells[at] === cells[theirs]) theirs++;
      else if (cells[at]! & OWED) return false;
    }
    return theirs === theirEnd && this.spares.within(cells[node + TAB]!, cells[draft + TAB]!);
  }

  #rehash(): void {
    const { cells } = this;
    const buckets = (this.#buckets = new Int32Array(this.#buckets.length * 4));
    for (let node = 1; node < this.top; node += ENTRIES + cells[node + SIZE]!) {
      const bucket = cells[node + HASH]! & (buckets.length - 1);
      cells[node + CHAIN] = buckets[bucket]!;
      buckets[bucket] = node;
    }
  }
}
