/** The lanes of a search that was given no `--jobs`: one, and then one for each core if the search is long and shares nothing. */
import { availableParallelism } from "node:os";
import type { Lanes } from "./keep-busy.js";
import type { Lane } from "./lanes.js";
import type { Project } from "./project.js";
import { type SearchArgument, type Searched, searchJob } from "./scenario-jobs.js";

/** A worker takes about a quarter of this to start and warm up. */
const LONG_MS = 2000;
/** What is left must take this many times as long as the shared resources that each new worker makes again. */
const RESOURCE_TIMES = 4;

export class GrowingLanes implements Lanes<Lane> {
  length = 1;
  #hasGrown = false;
  /** Set once workers could disturb one another. It settles when none is left that has worked beside another. */
  #alone: Promise<unknown> | undefined;
  readonly #running = new Set<Promise<unknown>>();
  readonly #spent = { cpuMs: 0, milliseconds: 0, resourceMs: 0, runs: 0 };

  /** `end` is the number of the run at which the search ends. */
  constructor(
    private readonly project: Pick<Project, "worker" | "interrupted">,
    private readonly end: number,
    private readonly cores = availableParallelism(),
  ) {}

  at(index: number): Lane {
    return (given) => this.#search(index, given);
  }

  async #search(index: number, given: SearchArgument): Promise<Searched> {
    const { project } = this;
    if (!this.#alone) {
      const work = project.worker(index).do(searchJob, given);
      this.#running.add(work);
      const found = await work.catch(() => undefined);
      this.#running.delete(work);
      if (found?.usage?.isShared === false) {
        this.#grow(found, given);
        return found;
      }
      this.#alone ??= this.#shrink();
      if (!this.#hasGrown || project.interrupted) return work;
      // Another worker may have been in the way of these runs, so they count for nothing and are made again.
    }
    await this.#alone;
    return project.worker().do(searchJob, given);
  }

  #grow({ usage, milliseconds, resourceMs, tally, final }: Searched, { range }: SearchArgument): void {
    if (this.#hasGrown || final) return;
    const spent = this.#spent;
    spent.cpuMs += usage!.cpuMs;
    spent.milliseconds += milliseconds;
    spent.resourceMs += resourceMs;
    spent.runs += tally.runs;
    const left = Math.min(((this.end - range.to) * spent.milliseconds) / spent.runs, range.within ?? Infinity);
    if (spent.cpuMs < LONG_MS || left < LONG_MS + RESOURCE_TIMES * spent.resourceMs) return;
    // The new workers may take half of the memory that is free.
    this.length = Math.min(this.cores, 1 + Math.floor(process.availableMemory() / 2 / usage!.bytes));
    this.#hasGrown = this.length > 1;
  }

  async #shrink(): Promise<void> {
    const workers = this.#hasGrown ? Array.from({ length: this.length }, (_, at) => this.project.worker(at)) : [];
    this.length = 1;
    await Promise.allSettled(this.#running);
    await Promise.all(workers.map((worker) => worker.close()));
  }
}
