import { doubt } from "../claim.js";
import { type Reading, UNREADABLE } from "../reading.js";
import type { Machine, Placement } from "./machine.js";
import { Undecidable } from "./model.js";

/** A model, made ready for one partition's history. */
export interface Interpretation {
  machine: Machine;
  /** The state that an order leaves, or `ILLEGAL`. It asks the model afresh, and never the machine. */
  replay(order: readonly Placement[]): unknown;
  /** A machine that places every operation itself, where `machine` may not. */
  plain?(): Machine;
  /** A slower machine that assumes less. It has the last word on a failure if it can have it quickly. */
  plainer?(): Machine | undefined;
  /** Another interpretation to start again with, if an assumption of this one has proved false. */
  correction?(): Interpretation | undefined;
}

/** Runs a user's function, and throws `Undecidable` if it gives no usable answer. */
export function attempt<T>(reading: Reading, cites: number[], call: () => T): T {
  const result = reading.attempt(cites, call);
  if (result !== UNREADABLE) return result;
  const { reason, message, cites: cited } = reading.doubt!;
  throw new Undecidable(doubt(reason, message.replace(/^the test/, "the model"), cited));
}
