/** One real call under watch, and the silences after which it counts as blocked. */
import type { Choice } from "#evidence";
import type { Task } from "../run/task.js";
import type { FaultOptions } from "../world/types.js";
import type { Habit } from "./habits.js";
import { type Jump, listeningTime, SILENCE_MS } from "./silence.js";

export interface RealCall {
  readonly task: Task;
  /** The name of its control, and two of that control's options. */
  readonly control: string;
  readonly patience: number | undefined;
  readonly waiters: FaultOptions["waiters"];
  readonly habit: Habit;
  /** Its effect has ended. */
  readonly arrived: boolean;
  /** Starts its effect. */
  send(): void;
  /** Lets its reply be chosen. */
  deliver(): void;
  markFor(point: "blocked" | "unblocked" | "reply"): Choice;
}

/**
 * A search may be hasty: to take a slow call for blocked only lets two calls overlap, as they may in production. A replay
 * is thorough, and a failure is replayed before it is reported, so the run in a receipt had no such overlap.
 *
 * `thorough` lies far under the second after which PostgreSQL looks for a deadlock, so that both paces pick one victim
 * even on a busy machine. `first` is for a statement that is not yet known to block.
 */
const PATIENCE_MS = { hasty: 25, thorough: 300, first: 600, most: 2000 };
/** A call that ends may have freed a lock. Its waiters get this long to finish before the next step could race them. */
const GRACE_MS = { hasty: 5, thorough: 80 };
/** For a call that has sent nothing, and may be about to. */
const QUEUE_MS = { hasty: 25, thorough: 250 };
const BEFORE_OTHERS_TIMERS_MS = 100;

export type Pace = "hasty" | "thorough";

export class Watch {
  readonly since = listeningTime();
  readonly habit: Habit;
  /** It has begun I/O itself. If not, it only belongs to a control that does. */
  isSure = false;
  /** It was last seen with an answer to all that it had sent, so it may be waiting for a timer of its own. */
  isAnswered = false;
  /** It has sent more since it was marked as blocked. */
  isStirring = false;
  /** Its server says that it waits for a lock. */
  isConfirmed = false;

  constructor(
    readonly call: RealCall,
    private readonly pace: () => Pace,
  ) {
    this.habit = call.habit;
  }

  get patience(): number {
    const { patience } = this.call;
    const isHasty = this.pace() === "hasty";
    if (patience !== undefined) return isHasty ? patience : Math.max(patience, PATIENCE_MS.thorough);
    return this.#usual(3, PATIENCE_MS[isHasty && !this.#isLikelyBlocked ? "first" : this.pace()]);
  }

  get queueTime(): number {
    return QUEUE_MS[this.pace()];
  }

  get grace(): number {
    return this.isStirring ? this.patience : this.#usual(1.5, GRACE_MS[this.pace()]);
  }

  /** The silence that must pass before the clock jumps. `isTimeout` says that the timer's task is waiting too. */
  silenceBefore({ length, asTimeout, longest }: Jump, isTimeout: boolean): number {
    const { patience } = this;
    if (!isTimeout) {
      if (this.isConfirmed) return 0;
      return patience + (this.#isLikelyBlocked ? BEFORE_OTHERS_TIMERS_MS : Math.min(length, SILENCE_MS.most));
    }
    // Even a call that is surely blocked gets its time: the server may be about to break a deadlock.
    if (this.isConfirmed || this.isAnswered || this.call.patience !== undefined) return asTimeout;
    return Math.max(asTimeout, Math.min(PATIENCE_MS[this.habit.isKnownToBlock ? "first" : "most"], longest));
  }

  get #isLikelyBlocked(): boolean {
    return this.habit.isKnownToBlock || this.isAnswered || this.call.patience !== undefined;
  }

  #usual(times: number, least: number): number {
    return Math.max(least, Math.min(times * (this.habit.slowest ?? 0), PATIENCE_MS.most));
  }
}
