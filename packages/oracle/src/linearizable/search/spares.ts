import type { History } from "../history.js";
import { EAGER, type Machine, NONE, PASSIVE } from "../machine.js";

/**
 * The operations that may take effect at any later time, or never. Equal ones form a pool, from which the earliest is
 * taken first, so n of them give n + 1 cases and not 2^n.
 *
 * What a path has taken is a "tab": a node in a tree, which adds one pool to its parent. 0 is the empty tab. A tab takes
 * constant room, and two are compared by walking to their common ancestor, which is seldom far.
 */
export class Spares {
  /** The operations of each pool, and the pools themselves, in the order they began. */
  readonly pools: number[][] = [];
  /** The place at which the first of them opens. */
  readonly firstOpens: number;
  /** How many nodes the comparisons have walked. */
  walked = 0;
  readonly #parents = [0];
  readonly #poolOf = [0];
  readonly #sizes = [0];
  /** How many of each pool the tab `#current` holds. */
  readonly #taken: number[] = [];
  readonly #balance: number[] = [];
  #current = 0;

  constructor({ actions, bounded, opens }: History, { traits, kinds }: Machine) {
    const byKind = new Map<number, number[]>();
    for (let op = bounded; op < actions.length; op++) {
      if (traits[op]! & (EAGER | PASSIVE)) continue;
      const pool = byKind.get(kinds[op]!);
      if (pool) pool.push(op);
      else {
        byKind.set(kinds[op]!, (this.pools[this.pools.length] = [op]));
        this.#taken.push(0);
        this.#balance.push(0);
      }
    }
    this.firstOpens = this.pools.length > 0 ? opens[this.pools[0]![0]!]! : Infinity;
  }

  get bytes(): number {
    return this.#parents.length * 24;
  }

  /** The first operation of a pool that the tab does not hold, or `NONE`. */
  next(tab: number, pool: number): number {
    if (tab !== this.#current) this.#tally(this.#current, tab, this.#taken);
    this.#current = tab;
    return this.pools[pool]![this.#taken[pool]!] ?? NONE;
  }

  /** A tab with one more from the pool. */
  take(tab: number, pool: number): number {
    this.#poolOf.push(pool);
    this.#sizes.push(this.#sizes[tab]! + 1);
    return this.#parents.push(tab) - 1;
  }

  /** Whether `tab` holds nothing that `other` does not. */
  within(tab: number, other: number): boolean {
    if (tab === 0 || tab === other) return true;
    if (this.#sizes[tab]! > this.#sizes[other]!) return false;
    const balance = this.#balance;
    const ancestor = this.#tally(tab, other, balance);
    let within = true;
    for (let at = tab; at !== ancestor; at = this.#parents[at]!) {
      if (balance[this.#poolOf[at]!]! < 0) within = false;
      balance[this.#poolOf[at]!] = 0;
    }
    for (let at = other; at !== ancestor; at = this.#parents[at]!) balance[this.#poolOf[at]!] = 0;
    return within;
  }

  /** Adds to `counts` what `to` holds less what `from` holds, and returns their common ancestor. */
  #tally(from: number, to: number, counts: number[]): number {
    // A child is always made after its parent, so the greater is never the ancestor.
    for (; from !== to; this.walked++) {
      if (from > to) {
        counts[this.#poolOf[from]!]!--;
        from = this.#parents[from]!;
      } else {
        counts[this.#poolOf[to]!]!++;
        to = this.#parents[to]!;
      }
    }
    return from;
  }
}
