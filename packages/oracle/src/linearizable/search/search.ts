/**
 * The search of Wing and Gong (1993), with the memo and the just-in-time placement of Lowe (2017): depth first, trying
 * first the operation that is due. It departs from them in what it need not try:
 *
 * - An `EAGER` operation is placed as soon as it is legal.
 * - Of equal open operations, only the one with the earliest deadline is tried.
 * - An overwrite excuses every open `BLIND` operation, which could have gone just before it unseen. From then on those
 *   are optional, so the search never goes through their subsets.
 * - A node is dropped if a known one is the same but for having more optional operations left.
 * - A node is dropped once it has made impossible an operation that other nodes have already got as far as.
 * - Operations with no deadline are a last resort, tried where the search got furthest.
 */
import { Heap } from "#algorithms";
import type { History } from "../history.js";
import { BLIND, EAGER, type Machine, NONE, OVERWRITES, PASSIVE, type Placement, UNSEEN } from "../machine.js";
import { joinFrontier } from "./frontier.js";
import { CURSOR, DOOM, ENTRIES, IDLE, Nodes, OWED, PATH, PLACE, SIZE, STATE, TAB } from "./nodes.js";
import { Spares } from "./spares.js";
import { HIDDEN, Trail } from "./trail.js";

/** How many dead ends to back out of before taking a spare operation: one taken needlessly may be missed later. */
const PATIENCE = 48;

/** More than any node's offset, so that a place and a node fit in one number. */
const NODE_RANGE = 2 ** 30;

/** One partition's search, which can be paused. */
export class Search {
  /** The furthest place reached. The history is linearizable if that is its end. */
  furthest = -1;

  #frontier: number[] = [];
  #moves = 0;
  #deadEnds = 0;
  readonly #stack: number[] = [];
  /** The nodes that have yet to try spare operations, furthest first. */
  readonly #postponed = new Heap<number>();
  readonly #spares: Spares;
  readonly #nodes: Nodes;
  readonly #trail: Trail;

  /**
   * With an `anchor`, the search is of a looser problem, and only its failure means anything. It begins in the state
   * that the anchor leaves, and owes nothing that could have come before that. If the machine is finite, a spare
   * operation may also take effect many times, so that the ways to spend them need not be counted.
   */
  constructor(
    private readonly history: History,
    private readonly machine: Machine,
    private readonly anchor = NONE,
  ) {
    const expected = anchor === NONE ? history.bounded + 2 : 64;
    this.#spares = new Spares(history, machine);
    this.#nodes = new Nodes(expected, this.#spares);
    this.#trail = new Trail(expected);
    const { cells, top } = this.#nodes;
    cells[top + PLACE] = anchor === NONE ? -1 : history.opens[anchor]! - 1;
    cells[top + STATE] = anchor === NONE ? machine.init : machine.stateAfter!(anchor);
    cells[top + PATH] = NONE;
    cells[top + DOOM] = history.bounded;
    this.#settle(0, 0);
  }

  /** The work done so far: about one for each operation looked at. */
  get steps(): number {
    return this.#moves + this.#nodes.compared + this.#spares.walked + (this.machine.steps ?? 0);
  }

  get bytes(): number {
    return (
      this.#nodes.bytes + this.#trail.bytes + this.#spares.bytes + 8 * (this.#stack.length + 2 * this.#postponed.size)
    );
  }

  /** Goes on for about this many steps. It returns true once there is nothing more to do. */
  run(steps: number): boolean {
    const stack = this.#stack;
    const postponed = this.#postponed;
    for (const limit = this.steps + steps; this.furthest < this.history.bounded;) {
      if (stack.length === 0 && postponed.size === 0) break;
      if (this.steps >= limit) return false;
      if (postponed.size > 0 && (stack.length === 0 || this.#deadEnds >= PATIENCE)) this.#trySpares();
      else this.#tryNextMove(stack[stack.length - 1]!);
    }
    return true;
  }

  /** Legal orders that reach the furthest place, each leaving another state. */
  orders(): Placement[][] {
    return this.#frontier.map((node) => {
      const path = this.#trail.read(this.#nodes.cells[node + PATH]!, this.machine);
      return this.machine.complete?.(path, this.furthest) ?? path;
    });
  }

  /** Makes moves from the node on top of the stack until one leads somewhere new, or none is left. */
  #tryNextMove(node: number): void {
    const { traits, kinds } = this.machine;
    const cells = this.#nodes.cells;
    const first = node + ENTRIES;
    const size = cells[node + SIZE]!;
    const depth = this.#stack.length;
    let cursor = cells[node + CURSOR]!;
    const isDoomed = this.#isDoomed(node);
    for (; cursor < size && !isDoomed && this.#stack.length === depth; cursor++) {
      this.#moves++;
      if (cursor < 0) {
        // Passing over the due operation. After an idle move that is pointless: the move can as well come afterwards.
        if (!(cells[first]! & OWED) && !cells[node + IDLE]) this.#follow(node, 0, NONE, 0, cells[node + STATE]!, NONE);
        continue;
      }
      const entry = cells[first + cursor]!;
      const op = entry >> 1;
      if (traits[op]! & (EAGER | PASSIVE)) continue;
      let twin = first;
      while (kinds[cells[twin]! >> 1] !== kinds[op] || (cells[twin]! & OWED) < (entry & OWED)) twin++;
      this.#moves += (twin - first) >> 3;
      if (twin === first + cursor) this.#place(node, cursor, op, NONE);
    }
    this.#nodes.cells[node + CURSOR] = cursor;
    if (this.#stack.length > depth) return;

    this.#stack.pop();
    this.#deadEnds++;
    const place = cells[node + PLACE]!;
    if (!isDoomed && this.#spares.firstOpens <= place) {
      this.#postponed.push((this.history.bounded - place) * NODE_RANGE + node, node);
    }
  }

  /** Whether a node can get no further than others have. Looking past that would misname the first failure. */
  #isDoomed(node: number): boolean {
    const cells = this.#nodes.cells;
    if (cells[node + DOOM]! <= this.furthest) return true;
    if (!this.machine.hopeless) return false;
    for (let at = node + ENTRIES, end = at + cells[node + SIZE]!; at < end && cells[at]! >> 1 <= this.furthest; at++) {
      if (cells[at]! & OWED && this.machine.hopeless!(cells[node + STATE]!, cells[at]! >> 1, cells[node + PLACE]!))
        return true;
    }
    return false;
  }

  #trySpares(): void {
    this.#deadEnds = 0;
    const node = this.#postponed.pop()!;
    if (this.#isDoomed(node)) return;
    const { opens } = this.history;
    const { pools } = this.#spares;
    const place = this.#nodes.cells[node + PLACE]!;
    const tab = this.#nodes.cells[node + TAB]!;
    for (let pool = 0; pool < pools.length && opens[pools[pool]![0]!]! <= place; pool++) {
      this.#moves++;
      const op = this.#spares.next(tab, pool);
      if (op !== NONE && opens[op]! <= place) this.#place(node, NONE, op, pool);
    }
  }

  /** Tries an operation: the node's entry at `index`, or else one from a pool. */
  #place(node: number, index: number, op: number, pool: number): void {
    const { machine } = this;
    const cells = this.#nodes.cells;
    const traits = machine.traits[op]!;
    // It would wipe out the idle move, and the node before that move tries it too.
    if (traits & OVERWRITES && cells[node + IDLE]) return;
    for (let choice = 0; choice === 0 || machine.forks; choice++) {
      const state = machine.step(cells[node + STATE]!, op, cells[node + PLACE]!, choice);
      // What nobody sees can wait until it is due.
      if (state === NONE || (state >= UNSEEN && traits & BLIND && index !== 0)) return;
      this.#follow(node, index, op, choice, state, pool);
    }
  }

  /** Drafts the node that a move leads to. With no `op`, the move passes over the due operation. */
  #follow(node: number, index: number, op: number, choice: number, state: number, pool: number): void {
    const { traits } = this.machine;
    const size = this.#nodes.cells[node + SIZE]!;
    const { top } = this.#nodes;
    const draft = top + ENTRIES;
    const cells = this.#nodes.reserve(draft + size);
    const place = cells[node + PLACE]!;
    const excuses = op !== NONE && (traits[op]! & OVERWRITES) !== 0;
    let end = draft;
    for (let at = 0; at < size; at++) {
      const entry = cells[node + ENTRIES + at]!;
      if (at !== index) cells[end++] = excuses && traits[entry >> 1]! & BLIND ? entry & ~OWED : entry;
    }

    const mark = this.#trail.size;
    let path = cells[node + PATH]!;
    if (op !== NONE) path = this.#trail.extend(path, op, place, choice);
    else if (traits[place]! & BLIND && this.history.actions[place]!.outcome === "ok") {
      path = this.#trail.extend(path, place, place, HIDDEN);
    }
    const isSpent = pool !== NONE && !(this.anchor !== NONE && this.machine.finite);
    const canWait = index !== 0 && (index === NONE || traits[op]! & BLIND || !(cells[node + ENTRIES + index]! & OWED));
    cells[top + PLACE] = place;
    cells[top + STATE] = state;
    cells[top + TAB] = isSpent ? this.#spares.take(cells[node + TAB]!, pool) : cells[node + TAB]!;
    cells[top + PATH] = path;
    cells[top + IDLE] = canWait ? 1 : 0;
    cells[top + DOOM] = state === cells[node + STATE] ? cells[node + DOOM]! : this.#doomAfter(node, state);
    cells[top + SIZE] = end - draft;
    this.#settle(this.history.opened[place]!, mark);
  }

  #doomAfter(node: number, state: number): number {
    const cells = this.#nodes.cells;
    const stranded = this.machine.strands?.(cells[node + STATE]!, state, cells[node + PLACE]!) ?? Infinity;
    return stranded < cells[node + DOOM]! && this.#owes(stranded) ? stranded : cells[node + DOOM]!;
  }

  #owes(op: number): boolean {
    const { actions, opens } = this.history;
    return actions[op]!.outcome === "ok" && !(this.machine.traits[op]! & PASSIVE) && opens[op]! > this.anchor;
  }

  /** Takes the draft on to the next real choice, and keeps it if it is new. */
  #settle(arrived: number, mark: number): void {
    const { machine } = this;
    const { traits } = machine;
    const { arrivals, opened, bounded } = this.history;
    const node = this.#nodes.top;
    const first = node + ENTRIES;
    let cells = this.#nodes.cells;
    let place = cells[node + PLACE]!;
    let state = cells[node + STATE]!;
    let end = first + cells[node + SIZE]!;
    for (let changed = true; changed;) {
      while (place < bounded && (end === first || cells[first]! >> 1 !== place)) {
        const due = opened[++place]!;
        for (; arrived < due; arrived++) {
          const op = arrivals[arrived]!;
          if (op < place) continue;
          const isOwed = this.#owes(op);
          if (end === cells.length) cells = this.#nodes.reserve(end + 1);
          if (!isOwed && traits[op]! & EAGER) continue;
          let at = end++;
          for (; at > first && cells[at - 1]! >> 1 > op; at--) cells[at] = cells[at - 1]!;
          cells[at] = isOwed ? 2 * op + OWED : 2 * op;
        }
      }
      const before = state;
      let kept = first;
      for (let at = first; at < end; at++) {
        const op = cells[at]! >> 1;
        const next = traits[op]! & EAGER ? machine.step(state, op, place, 0) : NONE;
        if (next === NONE) cells[kept++] = cells[at]!;
        else {
          cells[node + PATH] = this.#trail.extend(cells[node + PATH]!, op, place, 0);
          cells[node + IDLE] = 0;
          state = next;
        }
      }
      this.#moves += end - first;
      end = kept;
      changed = place < bounded && (state !== before || end === first || cells[first]! >> 1 !== place);
    }

    cells[node + PLACE] = place;
    cells[node + STATE] = state;
    cells[node + CURSOR] = -1;
    cells[node + SIZE] = end - first;
    if (!this.#nodes.keepDraft()) return void (this.#trail.size = mark);
    this.#stack.push(node);
    if (place > this.furthest) {
      this.furthest = place;
      this.#frontier = [node];
      this.#deadEnds = 0;
    } else if (place === this.furthest && place < bounded) joinFrontier(this.#frontier, node, cells);
  }
}
