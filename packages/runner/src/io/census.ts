import { outside } from "../run/scope.js";

/** Asks a server, through a control's `waiters`, how many calls wait for a lock. */
export class Census {
  /** The question threw, or its answer was no number. Silence decides from then on. */
  hasFailed = false;
  #isAsking = false;
  #answer = { progress: -1, waiters: 0 };

  constructor(
    private readonly waiters: () => number | PromiseLike<number>,
    private readonly wake: () => void,
  ) {}

  /**
   * Whether the server has said, with nothing happening since it was asked, that this many calls wait. If not, it is
   * asked again. `progress` counts what has happened.
   */
  confirms(calls: number, progress: number): boolean {
    if (this.#answer.progress === progress && this.#answer.waiters >= calls) return true;
    if (!this.#isAsking) void outside(() => this.#ask(progress));
    return false;
  }

  async #ask(progress: number): Promise<void> {
    this.#isAsking = true;
    try {
      const waiters = Number(await this.waiters());
      this.#answer = { progress, waiters };
      this.hasFailed = Number.isNaN(waiters);
      if (waiters > 0) this.wake();
    } catch {
      this.hasFailed = true;
    }
    this.#isAsking = false;
  }
}
