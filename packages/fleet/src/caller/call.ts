/** The caller's side: it offers work, hands out jobs, and counts only the answers that it has verified. */
import { randomUUID } from "node:crypto";
import { BadInput, isBadInput, messageOf, type Receipt } from "#evidence";
import { type Lanes, type Project, sourceDigestOf, WorkerLost } from "#project";
import type { Address } from "../address.js";
import { Checkout } from "../checkout.js";
import { type Dependencies, dependenciesOf } from "../dependencies.js";
import { briefly, Link } from "../link.js";
import { receiptFromText } from "../receipt-text.js";
import * as protocol from "../protocol.js";
import { JobQueue } from "./job-queue.js";
import { WorkerList } from "./worker-list.js";

const { ATTEMPTS, BEAT_MS, OFFERS, PATIENCE_MS } = protocol;

export interface CallOptions {
  address: Address;
  /** Of Inquest. Workers must have the same. */
  version: string;
  /** How long to go without a worker before giving up, in milliseconds. */
  wait: number;
  onNotice(text: string): void;
}

/** One job is being done, the answer to another is on its way, and a third is ready, so that no worker idles. */
const JOBS_PER_SLOT = 3;
/** The time in which a worker that is listening will have replied. */
const REPLY_MS = 3 * BEAT_MS;
const INTERRUPTED = "the run was interrupted";

export class Call {
  readonly #id = randomUUID();
  readonly #workerList = new WorkerList();
  readonly #checkout: Checkout;
  readonly #dependencies: Dependencies;
  readonly #jobQueue: JobQueue;
  readonly #timer: NodeJS.Timeout;
  #source: protocol.Source | undefined;
  /** Why the present search gets no more answers. */
  #givenUp: string | undefined;
  #wait: number;
  #start: (() => void) | undefined;
  #jobs = 0;
  #silentMs = 0;
  #unservedMs = 0;
  #trouble: string | undefined;
  #workersShown = 0;

  private constructor(
    private readonly project: Project,
    private readonly link: Link,
    private readonly options: CallOptions,
  ) {
    this.#checkout = new Checkout(project.root, options.version);
    this.#dependencies = dependenciesOf(project.root);
    this.#jobQueue = new JobQueue(link, this.#id);
    this.#wait = options.wait;
    this.#timer = setInterval(() => this.#beat(), BEAT_MS);
  }

  /** Connects to Redis for the length of `use`, and leaves nothing there. */
  static async during<T>(project: Project, options: CallOptions, use: (call: Call) => Promise<T>): Promise<T> {
    const link = await Link.open(project.root, options.address);
    const call = new Call(project, link, options);
    try {
      await link.subscribe<protocol.Reply>(call.#id, (reply) => call.#hear(reply));
      return await use(call);
    } finally {
      await call.#close();
    }
  }

  /**
   * Offers work that loads `files` and depends on `paths`, and waits for a worker or until it gives up. It returns
   * `lane` as many times over as the workers of the moment can keep busy.
   */
  async offer<L>(files: string[], paths: readonly string[], lane: L): Promise<Lanes<L>> {
    const [workerList, turn] = [this.#workerList, (this.#source?.turn ?? 0) + 1];
    this.#source = { version: this.options.version, turn, files, modules: [], sourceDigest: "" };
    this.#require([...files, ...paths]);
    workerList.clear();
    this.#unservedMs = 0;
    this.#givenUp = this.#obstacle();
    if (this.#givenUp === undefined) {
      this.#publish();
      await new Promise<void>((resolve) => (this.#start = resolve));
    }
    return {
      get length(): number {
        return Math.max(1, JOBS_PER_SLOT * workerList.slots);
      },
      at: () => lane,
    };
  }

  /**
   * Has a worker do a job, and returns what `read` makes of its verified receipt. If `read` throws, the answer is
   * unsound and the job is sent again. Rejects with `WorkerLost` if no sound answer comes.
   */
  async ask<T>(kind: string, details: unknown, read: (receipt: Receipt) => T, signal?: AbortSignal): Promise<T> {
    for (let attempt = 1; ;) {
      this.#checkGoing(signal);
      const [id, order] = [`job-${++this.#jobs}`, { source: this.#source!, details }];
      const cancel = (): void => this.#jobQueue.cancel(id, "the job was cancelled");
      signal?.addEventListener("abort", cancel);
      const answer = await this.#jobQueue.send(kind, id, order);
      signal?.removeEventListener("abort", cancel);
      this.#checkGoing(signal);
      try {
        return read(this.#verify(id, order, answer));
      } catch (error) {
        if (isBadInput(error)) throw error;
        const why = answer ? `an answer from ${answer.worker} was not counted: ${messageOf(error)}` : messageOf(error);
        this.options.onNotice(why);
        // If the source has grown, a worker with another copy of the new file will refuse from now on.
        if (order.source === this.#source && attempt++ === ATTEMPTS) throw new WorkerLost(why);
      }
    }
  }

  #verify(id: string, order: protocol.JobData, answer: protocol.Answer | undefined): Receipt {
    if (!answer) throw new Error("Redis has lost a job");
    if ("badInput" in answer) throw new BadInput(`${answer.badInput} (on the worker ${answer.worker})`);
    const receipt = receiptFromText(answer.receipt);
    if (receipt.settings?.["job"] !== protocol.digestOfJob(id, order)) throw new Error("it answers another job");
    const ours = this.#require(receipt.modules.map(([path]) => path));
    const other = receipt.modules.find(([path, digest]) => ours.get(path) !== digest);
    if (other) throw new Error(`its source differs in ${other[0]}`);
    return receipt;
  }

  /** Adds files to the source, and returns all its digests. What a run imports shows only once it has run. */
  #require(paths: readonly string[]): Map<string, string> {
    const digests = new Map(this.#source!.modules);
    for (const path of paths) if (!digests.has(path)) digests.set(path, this.#checkout.digestOf(path));
    if (digests.size > this.#source!.modules.length) {
      const modules = [...digests].sort(([a], [b]) => (a < b ? -1 : 1));
      this.#source = { ...this.#source!, modules, sourceDigest: sourceDigestOf(modules) };
    }
    return digests;
  }

  #checkGoing(signal: AbortSignal | undefined): void {
    const why = this.#givenUp ?? this.#obstacle() ?? (signal?.aborted ? "the job was cancelled" : undefined);
    if (why !== undefined) throw new WorkerLost(why);
  }

  #obstacle(): string | undefined {
    if (this.project.interrupted) return INTERRUPTED;
    if (this.#silentMs <= PATIENCE_MS) return undefined;
    const what = this.#trouble === undefined ? "has not answered" : `has refused to work (${this.#trouble})`;
    return `Redis at ${this.link.shown} ${what} for ${PATIENCE_MS / 1000} s`;
  }

  #hear(reply: protocol.Reply): void {
    if (reply.turn !== this.#source?.turn) return;
    if (this.#workerList.hear(reply)) this.options.onNotice(`the worker ${reply.worker} refused, as ${reply.refusal}`);
    if (!(reply.slots > 0)) return;
    [this.#unservedMs, this.#wait] = [0, this.options.wait];
    this.#start?.();
  }

  /** The heartbeat is a write, so a Redis that is full or read-only counts as gone. */
  #publish(): void {
    const offer: protocol.Offer = {
      call: this.#id,
      source: this.#source!,
      dependencies: this.#dependencies,
      cancelled: [...this.#jobQueue.cancelled],
    };
    const heartbeat = this.link.redis.set(this.link.heartbeatOf(this.#id), "", "PX", PATIENCE_MS);
    Promise.all([heartbeat, this.link.publish(OFFERS, offer)]).then(
      () => ([this.#silentMs, this.#trouble] = [0, undefined]),
      (error: unknown) => (this.#trouble = this.link.explain(error)),
    );
  }

  #beat(): void {
    if (!this.#source) return;
    // While Redis is silent, so are the workers, through no fault of theirs.
    if (this.#silentMs === 0 && this.#givenUp === undefined) this.#watchWorkers();
    this.#silentMs += BEAT_MS;
    const obstacle = this.#obstacle();
    if (obstacle !== undefined) this.#giveUp(obstacle);
    this.#publish();
  }

  #watchWorkers(): void {
    const { onNotice } = this.options;
    this.#workerList.beat();
    this.#jobQueue.audit();
    const { workers } = this.#workerList;
    if (workers > 0) {
      if (workers !== this.#workersShown) onNotice(`${workers} ${workers === 1 ? "worker is" : "workers are"} at work`);
      this.#workersShown = workers;
      return;
    }
    const absence = this.#workerList.absence(this.link.shown);
    this.#unservedMs += BEAT_MS;
    if (this.#unservedMs >= Math.max(this.#wait, REPLY_MS)) {
      // A folder of scenarios must not wait that long for each.
      this.#wait = 0;
      this.#giveUp(absence);
    } else if (this.#unservedMs === REPLY_MS) {
      this.#workersShown = 0;
      onNotice(`${absence}; waiting up to ${this.#wait / 1000} s for an "inquest worker" with this source`);
    }
  }

  #giveUp(why: string): void {
    if (this.#givenUp !== undefined) return;
    this.#givenUp = why;
    if (why !== INTERRUPTED) this.options.onNotice(`giving up: ${why}`);
    this.#jobQueue.cancelAll(why);
    this.#start?.();
  }

  async #close(): Promise<void> {
    clearInterval(this.#timer);
    const end: protocol.Offer = { call: this.#id };
    const parting = Promise.all([this.#jobQueue.close(), this.link.publish(OFFERS, end), this.link.clear(this.#id)]);
    if (this.#silentMs <= PATIENCE_MS || this.#trouble !== undefined) await briefly(parting);
    else parting.catch(() => undefined);
    this.link.close();
  }
}
