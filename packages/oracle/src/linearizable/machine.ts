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
  /** Whether an operation is illegal in this state and in all that can follow. */
  hopeless?(state: number, op: number): boolean;
  /** Puts the `PASSIVE` operations into a path that the search found, which leads up to the place `end`. */
  complete?(path: Placement[], end: number): Placement[];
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

/** States from this one up are unseen: only `BLIND` operations are legal until one `OVERWRITES`. */
export const UNSEEN = 1 << 29;

/** Placing it as soon as it is legal never loses an order, as with a read. */
export const EAGER = 1;
/** Legal in every state, as a write or an append is. */
export const BLIND = 2;
/** `BLIND`, and leaves the same state whatever came before. */
export const OVERWRITES = 4;
/** The search never places it: either it cannot matter, or the machine accounts for it. */
export const PASSIVE = 8;
