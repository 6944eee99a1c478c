import type { Action } from "#evidence";
import type { RunJudgement } from "../claim.js";

/** How an object behaves when its operations come one at a time. */
export interface Model<S = unknown, I = unknown, O = unknown> {
  /** The first state, of each partition. States are data: they are copied and compared. */
  init: S;
  /**
   * The states that can follow if the action takes effect: none if it is illegal. An action that is not `ok` may also
   * have had no effect, which the checker tries by itself. An `unknown` action has no `output` to read.
   */
  step(state: S, action: Action<I, O>): readonly S[];
  /** Names the independent object that an action works on. Each is checked by itself, which is far faster. */
  partition?(action: Action<I, O>): unknown;
  /** Equal for states that behave alike. Without it, states are compared by structure. */
  key?(state: S): unknown;
}

/** Thrown when a model cannot say what an operation does. */
export class Undecidable extends Error {
  constructor(readonly judgement: RunJudgement) {
    super(judgement.message);
  }
}

/** The same error, but one that is `Undecidable` now cites the action. */
export const citing = (error: unknown, { id }: Action): unknown =>
  error instanceof Undecidable ? new Undecidable({ ...error.judgement, cites: [id] }) : error;
