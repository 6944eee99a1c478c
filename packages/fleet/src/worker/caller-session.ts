/** A worker's dealings with one caller: it replies to offers, and takes from the call's queue while it can. */
import { setImmediate } from "node:timers/promises";
import type { Job, Worker } from "bullmq";
import { isBadInput, messageOf, type ReceiptContent, relocate } from "#evidence";
import type { Checkout } from "../checkout.js";
import { type Dependencies, dependenciesOf, differenceIn } from "../dependencies.js";
import { briefly, type Link } from "../link.js";
import { receiptToText } from "../receipt-text.js";
import { type Answer, digestOfJob, type Offer, type JobData, type Reply, type Source } from "../protocol.js";
import { Refusal } from "./slot.js";
import type { SpareSlots } from "./spare-slots.js";
import type { Semaphore } from "./semaphore.js";
import { JobRunner } from "./job-runner.js";

/** What all of a worker's sessions share. */
export interface Shared {
  name: string;
  link: Link;
  checkout: Checkout;
  semaphore: Semaphore;
  spares: SpareSlots;
  onNotice(text: string): void;
}

/** Users' code runs in other processes and cannot keep a lock from being renewed, so locks can be short. */
const STALLS = { lockDuration: 5000, lockRenewTime: 2000, stalledInterval: 1000, maxStalledCount: 5 };
/** While jobs are shorter than this, each slot has its next one ready. A long one is better left for another worker. */
const SHORT_JOB_MS = 1000;
/** Listing the installed packages reads hundreds of files, so it is not done for every offer. */
const OFFERS_PER_LOOK = 20;
const CANCELLED = "the job was cancelled";

export class CallerSession {
  /** Beats since the caller was last heard. */
  silence = 0;
  readonly #jobRunner: JobRunner;
  readonly #active = new Map<AbortController, { id: string; done: Promise<unknown> }>();
  #consumer: Worker<JobData, Answer> | undefined;
  #withdrawn: Promise<unknown> = Promise.resolve();
  #turn = 0;
  #offers = 0;
  #installed: Dependencies = {};
  #said: string | undefined;
  /** A refusal that a job brought to light, and that the offer alone would not. */
  #jobRefusal: { turn: number; now(): string | undefined } | undefined;

  constructor(
    private readonly shared: Shared,
    private readonly call: string,
  ) {
    this.#jobRunner = new JobRunner(shared.checkout, shared.spares);
  }

  hear({ source, dependencies, cancelled }: Offer & { source: Source }): void {
    const { checkout, semaphore, onNotice } = this.shared;
    [this.silence, this.#turn] = [0, source.turn];
    for (const [stop, { id }] of this.#active) if (cancelled.includes(id)) stop.abort(CANCELLED);
    const jobRefusal = this.#jobRefusal?.turn === source.turn ? this.#jobRefusal : undefined;
    if (this.#offers++ % OFFERS_PER_LOOK === 0) this.#installed = dependenciesOf(checkout.root);
    const refusal = checkout.refusalOf(source) ?? differenceIn(this.#installed, dependencies) ?? jobRefusal?.now();
    if (refusal === undefined) this.#consumer ??= this.#take();
    else this.#withdraw();
    void this.#reply(refusal === undefined ? semaphore.size : 0, refusal);
    const news = refusal === undefined ? `working on ${source.files[0]}` : `refused ${source.files[0]}, as ${refusal}`;
    if (news !== this.#said) onNotice(`caller ${this.call.slice(0, 8)}: ${(this.#said = news)}`);
  }

  /** Hands back the jobs in hand, and ends their processes. */
  async end(): Promise<void> {
    this.#withdraw();
    await Promise.all([this.#withdrawn, briefly(this.#reply(0))]);
  }

  kill(): void {
    this.#jobRunner.kill();
  }

  #reply(slots: number, refusal?: string): Promise<unknown> {
    const reply: Reply = { worker: this.shared.name, turn: this.#turn, slots, refusal };
    return this.shared.link.publish(this.call, reply).catch(() => undefined);
  }

  #take(): Worker<JobData, Answer> {
    const { link, semaphore } = this.shared;
    const options = { ...link.options, ...STALLS, concurrency: semaphore.size, runRetryDelay: 1000 };
    const consumer: Worker<JobData, Answer> = new link.bullmq.Worker(
      this.call,
      (job, token) => this.#process(job, token!, consumer !== this.#consumer),
      options,
    );
    return consumer.on("error", () => undefined);
  }

  #withdraw(): void {
    const consumer = this.#consumer;
    if (!consumer) return;
    this.#consumer = undefined;
    const closed = consumer.close().catch(() => undefined);
    for (const stop of this.#active.keys()) stop.abort();
    const ended = Promise.allSettled([this.#withdrawn, ...[...this.#active.values()].map(({ done }) => done)]);
    this.#withdrawn = ended.then(() => Promise.all([briefly(closed), this.#jobRunner.closeIdle()]));
  }

  async #work({ name, data }: Job<JobData>, signal: AbortSignal): Promise<ReceiptContent> {
    const started = performance.now();
    const content = await this.#jobRunner.do(name, data, signal);
    const isShort = performance.now() - started < SHORT_JOB_MS;
    if (this.#consumer) this.#consumer.concurrency = this.shared.semaphore.size * (isShort ? 2 : 1);
    return content;
  }

  #receiptFor({ id, data }: Job<JobData>, content: ReceiptContent): string {
    const { root } = this.shared.checkout;
    const runs = content.runs.map((run) => relocate(run, root));
    return receiptToText({ ...content, runs, settings: { ...content.settings, job: digestOfJob(id!, data) } });
  }

  async #process(job: Job<JobData, Answer>, token: string, isLate: boolean): Promise<Answer> {
    const { name: worker, link, semaphore, onNotice } = this.shared;
    const stop = new AbortController();
    const { signal } = stop;
    if (isLate) stop.abort();
    const done = semaphore.run(signal, () => this.#work(job, signal));
    this.#active.set(stop, { id: job.id!, done });
    try {
      const content = await done;
      // The next job starts first, and runs while this one is written and sent.
      await setImmediate();
      return { worker, receipt: this.#receiptFor(job, content) };
    } catch (error) {
      if (signal.reason === CANCELLED) throw new link.bullmq.UnrecoverableError(CANCELLED);
      if (!signal.aborted) {
        if (isBadInput(error)) return { worker, badInput: error.message };
        if (!(error instanceof Refusal)) {
          onNotice(`a job failed: ${messageOf(error)}`);
          throw new Error(`${messageOf(error)} (on ${worker}, at attempt ${job.attemptsMade + 1})`);
        }
        this.#jobRefusal = { turn: job.data.source.turn, now: error.now };
        this.#withdraw();
      }
    } finally {
      this.#active.delete(stop);
    }
    // The job is not to blame, so it goes back with none of its attempts used.
    await job.moveToWait(token);
    throw new link.bullmq.WaitingError();
  }
}
