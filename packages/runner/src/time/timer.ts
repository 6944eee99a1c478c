import type { AsyncResource } from "node:async_hooks";
import { capture, type Scope } from "../run/scope.js";
import { NO_FAULTS, Step, type Work } from "../run/step.js";
import type { Alarm } from "./clock.js";

const LONGEST_DELAY = 2 ** 31 - 1;
/** Far above the ids that Node gives its own timers. */
const FIRST_ID = 2 ** 40;

/** What `setTimeout` and `setInterval` return on virtual time. It has the methods of Node's `Timeout`. */
export class VirtualTimer implements Work {
  readonly #scope: Scope;
  readonly #context: AsyncResource;
  readonly #callback: (this: VirtualTimer) => void;
  readonly #delay: number;
  readonly #repeats: boolean;
  #alarm: Alarm | undefined;
  #closed = false;
  #hasRef = true;
  #id: number | undefined;

  constructor(scope: Scope, callback: (this: VirtualTimer) => void, delay: unknown, repeats: boolean) {
    const milliseconds = Number(delay);
    this.#scope = scope;
    this.#context = capture(scope);
    this.#callback = callback;
    this.#delay = milliseconds >= 1 && milliseconds <= LONGEST_DELAY ? Math.trunc(milliseconds) : 1;
    this.#repeats = repeats;
    this.refresh();
  }

  get mortal(): boolean {
    return this.#scope.call === undefined;
  }

  faultsAt(): readonly string[] {
    return NO_FAULTS;
  }

  fire(): void {
    this.#alarm = undefined;
    if (this.#repeats) this.refresh();
    try {
      this.#context.runInAsyncScope(this.#callback, this);
    } catch (error) {
      this.#scope.run.uncaught(error, this.#scope.task, "a timer threw");
    }
  }

  refresh(): this {
    if (this.#closed) return this;
    const { run, task } = this.#scope;
    this.#cancel();
    this.#alarm = run.scheduler.clock.set(this.#delay, new Step(task, "timer", "timer", task.nth("timer"), this));
    return this;
  }

  close(): this {
    this.#closed = true;
    this.#cancel();
    return this;
  }

  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  [Symbol.toPrimitive](): number {
    const { timersById } = this.#scope.run;
    timersById.set((this.#id ??= FIRST_ID + timersById.size), this);
    return this.#id;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #cancel(): void {
    if (!this.#alarm) return;
    this.#alarm.cancelled = true;
    this.#scope.run.scheduler.remove(this.#alarm.step);
  }
}
