/**
 * What a source of steps is doing, from the least to the most.
 *
 * - `quiet`: nothing can come from it until the run asks for something.
 * - `listening`: something may come, as on a subscription. The clock moves freely, but waiting actors are no deadlock.
 * - `waiting`: a request is out, and may take long. Other steps go on, and the clock moves no faster than real time.
 * - `working`: something is about to come. No step is released, and the clock stands.
 */
export type Status = (typeof STATUSES)[number];

export const STATUSES = ["quiet", "listening", "waiting", "working"] as const;

export const busier = (a: Status, b: Status): Status => (STATUSES.indexOf(a) < STATUSES.indexOf(b) ? b : a);

/** One run's state for one way of waiting. It calls `kernel.changed()` when its status may have fallen. */
export interface StepSource {
  /** One with no status is always quiet. */
  status?(): Status;
  /** The run has ended. Whatever is held for code that outlives it must be let go. */
  close?(): void;
}
