/** A supervised worker that does one caller's jobs. No other caller meets the modules or resources that it holds. */
import { isBadInput } from "#evidence";
import { type Job, Project, type Worker } from "#project";

/** The time that an interrupted run has to clean up, before its process is killed. */
const GRACE_MS = 5000;

/** This worker cannot do a job that another may well be able to. */
export class Refusal extends Error {
  /** `now` says whether the reason still holds: a checkout may be put right while the caller waits. */
  constructor(
    message: string,
    readonly now: () => string | undefined = () => message,
  ) {
    super(message);
  }
}

/** The numbers in use. Scenarios choose ports by `world.worker`, so two callers' slots must not share one. */
const numbers = new Set<number>();

export class Slot {
  /** The time before which it had loaded nothing. */
  takenAt = Date.now();
  readonly root: string;
  readonly worker: Worker;
  readonly #project: Project;
  readonly #results = new Map<string, unknown>();
  #number = 0;

  constructor(root: string) {
    while (numbers.has(this.#number)) this.#number++;
    numbers.add(this.#number);
    this.root = root;
    this.#project = new Project(root);
    this.worker = this.#project.worker(this.#number);
  }

  /** Does a job that the caller has done too, and keeps its result. Bad input is then this checkout's own fault. */
  async once<A, R>(job: Job<A, R>, argument: A): Promise<R> {
    const key = JSON.stringify([job.name, argument]);
    try {
      if (!this.#results.has(key)) this.#results.set(key, await this.worker.do(job, argument));
      return this.#results.get(key) as R;
    } catch (error) {
      throw isBadInput(error) ? new Refusal(error.message) : error;
    }
  }

  /** Does some work, and cuts it short if the signal aborts. After that the slot is good only for closing. */
  async interruptible<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    let killing: NodeJS.Timeout | undefined;
    const interrupt = (): void => {
      this.#project.interrupt();
      killing = setInterval(() => this.kill(), GRACE_MS);
    };
    signal.throwIfAborted();
    signal.addEventListener("abort", interrupt);
    try {
      const result = await work();
      // What an interrupted job found speaks of this worker's fate, not of the code.
      signal.throwIfAborted();
      return result;
    } finally {
      signal.removeEventListener("abort", interrupt);
      clearInterval(killing);
    }
  }

  kill(): void {
    this.worker.kill();
  }

  async close(): Promise<void> {
    await this.#project.close();
    numbers.delete(this.#number);
  }
}
