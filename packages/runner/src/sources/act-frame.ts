import type { Outcome } from "#evidence";
import { outcomeBehind } from "../record/outcomes.js";

/** What the code inside one `act` has set in motion. */
export class ActFrame {
  /** Controlled calls whose outcome the caller has not learned. */
  open = 0;
  mayHaveEffect = false;

  constructor(private readonly parent: ActFrame | undefined) {}

  count(calls: number): void {
    this.open += calls;
    this.parent?.count(calls);
  }

  markEffect(): void {
    this.mayHaveEffect = true;
    this.parent?.markEffect();
  }

  /** A call that is still on its way, as after a timeout, may take effect at any later time. */
  outcomeOf(error: unknown): Outcome {
    const outcome = this.open > 0 ? "unknown" : outcomeBehind(error);
    return outcome === "refused" && this.mayHaveEffect ? "error" : outcome;
  }
}
