/**
 * Controlled calls that wait on real I/O. One runs at a time, so their order is the schedule's. One that outlasts
 * its patience is taken to be blocked, say on another actor's lock, and the run goes on without it. Both that and
 * its return are marks in the schedule, which a replay waits for.
 */
import type { Choice } from "#evidence";
import { keyOf } from "../run/step.js";
import type { Task } from "../run/task.js";
import type { Script } from "../strategies/strategy.js";
import { real } from "../time/real.js";

export interface RealCall {
  readonly task: Task;
  readonly patience: number;
  /** Its effect has ended. */
  readonly arrived: boolean;
  /** Lets its reply be chosen. */
  deliver(): void;
  markFor(point: "blocked" | "unblocked"): Choice;
}

interface Surroundings {
  readonly script: Script | undefined;
  mark(choice: Choice): void;
  wake(): void;
}

/** How long a replay waits for what the recorded run saw happen. */
const REPLAY_PATIENCE_MS = 3000;
/** A call that ends may have freed a lock. Its waiters get this long to finish before the next step could race them. */
const GRACE_MS = 10;

export class RealCalls {
  /** Whether there is any call to think about. */
  active = false;
  /** When real I/O last began or ended. */
  lastProgress = 0;
  #running: RealCall[] = [];
  #blocked: RealCall[] = [];

  constructor(private readonly scheduler: Surroundings | undefined) {}

  /** The blocked calls that have not returned. */
  get waiting(): RealCall[] {
    return this.#blocked.filter((call) => !call.arrived);
  }

  /** Notes that a call has begun real I/O. */
  watch(call: RealCall): void {
    if (!this.scheduler || call.arrived) return;
    this.active = true;
    this.lastProgress = real.now();
    if (!this.#running.includes(call) && !this.#blocked.includes(call)) this.#running.push(call);
  }

  forget(call: RealCall): void {
    if (!this.active || call.arrived) return;
    this.#running = this.#running.filter((each) => each !== call);
    this.#blocked = this.#blocked.filter((each) => each !== call);
  }

  /** Takes charge of the reply of a call that has just ended, if it is a real one. */
  holds(call: RealCall): boolean {
    if (!this.active || (!this.#running.includes(call) && !this.#blocked.includes(call))) return false;
    this.lastProgress = real.now();
    this.scheduler!.wake();
    return true;
  }

  /**
   * Delivers the replies that are due, and says whether the scheduler may go on. `overtaken` says that something else
   * has come up meanwhile, such as a controlled call in the server that a call waits for.
   */
  settle(overtaken: boolean): boolean {
    const quiet = real.now() - this.lastProgress;
    for (let call = this.#running[0]; call; call = this.#running[0]) {
      const next = this.scheduler!.script?.next;
      const wasBlocked = next !== undefined && keyOf(next) === keyOf(call.markFor("blocked"));
      const patience = next && !wasBlocked ? Math.max(call.patience, REPLAY_PATIENCE_MS) : call.patience;
      if (!call.arrived && !overtaken && quiet < patience) return false;
      this.#running.shift();
      if (call.arrived && !wasBlocked) call.deliver();
      else {
        this.#blocked.push(call);
        this.scheduler!.mark(call.markFor("blocked"));
      }
    }
    if (!overtaken && quiet < GRACE_MS && this.waiting.length > 0) return false;
    if (!this.#followScript(quiet)) return false;
    if (!this.scheduler!.script?.next) this.releaseArrived();
    this.active = this.#blocked.length > 0;
    return true;
  }

  /** Delivers every blocked call that has returned, whatever the script says. Says whether there was one. */
  releaseArrived(): boolean {
    const arrived = this.#blocked.filter((call) => call.arrived);
    for (const call of arrived) this.#unblock(call);
    return arrived.length > 0;
  }

  #followScript(quiet: number): boolean {
    const { script } = this.scheduler!;
    while (script?.next?.point === "unblocked") {
      const key = keyOf(script.next);
      const call = this.#blocked.find((each) => keyOf(each.markFor("unblocked")) === key);
      if (call?.arrived) this.#unblock(call);
      else if (call && quiet < REPLAY_PATIENCE_MS) return false;
      else script.leave("it did not return");
    }
    return true;
  }

  #unblock(call: RealCall): void {
    this.#blocked = this.#blocked.filter((each) => each !== call);
    this.scheduler!.mark(call.markFor("unblocked"));
    call.deliver();
  }
}
