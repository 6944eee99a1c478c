/** A model compiled for one history: states and operations are small integers, and the search knows nothing else. */
export interface Machine {
  readonly init: number;
  /** What the search may assume of each operation: a sum of the traits below. */
  readonly traits: readonly number[];
  /** Operations of one kind do the same in every state. */
  readonly kinds: readonly number[];
  /** The next state, or `NONE`. Where there are several, `choice` counts through them from 0. */
  step(state: number, op: number, place: number, choice: number): number;
  /** Whether `step` ever has a second choice. */
  readonly forks?: boolean;
  /** Whether there are few states, even if each operation could take effect many times. */
  readonly finite?: boolean;
  /** Whether an operation is illegal in this state at this place, and in all that can follow. */
  hopeless?(state: number, op: number, place: number): boolean;
  /** The first operation that must take effect and never can after this change of state, or `Infinity`. */
  strands?(state: number, next: number, place: number): number;
  /** The state that an operation leaves whatever came before, as a read does; or `NONE`. */
  stateAfter?(op: number): number;
  /** Puts the `PASSIVE` operations into a path that the search found, which leads up to the place `end`. */
  complete?(path: Placement[], end: number): Placement[];
  /** The work that it has done beyond one step for each call. */
  readonly steps?: number;
  /** Roughly how much memory it has come to hold. */
  readonly bytes?: number;
}

/** An operation taking effect. */
export interface Placement {
  op: number;
  place: number;
  choice: number;
}

export const NONE = -1;

/** States from this one up are unseen: no read is legal until an operation `OVERWRITES`. */
export const UNSEEN = 1 << 29;

/** Placing it as soon as it is legal never loses an order, as with a read. */
export const EAGER = 1;
/** Legal in every state, as a write or an append is. */
export const BLIND = 2;
/** Legal in every state, and leaves the same state whatever came before. */
export const OVERWRITES = 4;
/** The search never places it: either it cannot matter, or the machine accounts for it. */
export const PASSIVE = 8;
