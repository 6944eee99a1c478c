import { type Machine, NONE, OVERWRITES, type Placement } from "../machine.js";

/** The choice of an operation that took effect unseen, just before the latest overwrite. */
export const HIDDEN = -1;

const WIDTH = 4;

/** A larger array with the same content. */
export function grown(cells: Int32Array, atLeast: number): Int32Array {
  const larger = new Int32Array(Math.max(atLeast, cells.length * 2));
  larger.set(cells);
  return larger;
}

/** The paths of a search, as a tree of placements. A path is known by its last one, and the empty path is `NONE`. */
export class Trail {
  /** Setting it back forgets the latest placements. */
  size = 0;
  #cells: Int32Array;

  constructor(expected: number) {
    this.#cells = new Int32Array(expected * WIDTH);
  }

  get bytes(): number {
    return this.#cells.byteLength;
  }

  extend(path: number, op: number, place: number, choice: number): number {
    const at = this.size;
    if (at + WIDTH > this.#cells.length) this.#cells = grown(this.#cells, at + WIDTH);
    const cells = this.#cells;
    cells[at] = path;
    cells[at + 1] = op;
    cells[at + 2] = place;
    cells[at + 3] = choice;
    this.size = at + WIDTH;
    return at;
  }

  /** A path's placements in the order they take effect. */
  read(path: number, { traits }: Machine): Placement[] {
    const cells = this.#cells;
    const backwards: Placement[] = [];
    const hidden: number[] = [];
    for (let at = path; at !== NONE; at = cells[at]!) {
      const op = cells[at + 1]!;
      const place = cells[at + 2]!;
      const choice = cells[at + 3]!;
      if (choice === HIDDEN) hidden.push(op);
      else {
        backwards.push({ op, place, choice });
        if (traits[op]! & OVERWRITES) while (hidden.length > 0) backwards.push({ op: hidden.pop()!, place, choice: 0 });
      }
    }
    return backwards.reverse();
  }
}
