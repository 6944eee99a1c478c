/** A worker's dealings with one caller: it replies to offers, and takes from the call's queue while it can. */
import { setImmediate } from "node:timers/promises";
import type { Job, Worker } from "bullmq";
import { isBadInput, messageOf, type ReceiptContent, relocate } from "#evidence";
import type { Checkout } from "../checkout.js";
import { briefly, type Link } from "../link.js";
import { wrap } from "../parcel.js";
import { type Answer, digestOfJob, type Order, type Reply, type Source } from "../protocol.js";
import { Refusal } from "./slot.js";
import type { Spares } from "./spares.js";
import type { Turnstile } from "./turnstile.js";
import { Workshop } from "./workshop.js";

/** What all of a worker's engagements share. */
export interface Site {
  name: string;
  link: Link;
  checkout: Checkout;
  turnstile: Turnstile;
  spares: Spares;
  onNotice(text: string): void;
}

/** Users' code runs in other processes and cannot keep a lock from being renewed, so locks can be short. */
const STALLS = { lockDuration: 5000, lockRenewTime: 2000, stalledInterval: 1000, maxStalledCount: 5 };
/** While jobs are shorter than this, each slot has its next one ready. A long one is better left for another worker. */
const SHORT_JOB_MS = 1000;
const CANCELLED = "the job was cancelled";

export class Engagement {
  /** Beats since the caller was last heard. */
  silence = 0;
  readonly #workshop: Workshop;
  readonly #active = new Map<AbortController, { id: string; done: Promise<unknown> }>();
  #taker: Worker<Order, Answer> | undefined;
  #withdrawn: Promise<unknown> = Promise.resolve();
  #turn = 0;
  #said: string | undefined;
  /** A refusal that a job brought to light, and that the offer alone would not. */
  #objection: { turn: number; now(): string | undefined } | undefined;

  constructor(
    private readonly site: Site,
    private readonly call: string,
  ) {
    this.#workshop = new Workshop(site.checkout, site.spares);
  }

  hear(source: Source, cancelled: readonly string[]): void {
    const { checkout, turnstile, onNotice } = this.site;
    [this.silence, this.#turn] = [0, source.turn];
    for (const [stop, { id }] of this.#active) if (cancelled.includes(id)) stop.abort(CANCELLED);
    const objection = this.#objection?.turn === source.turn ? this.#objection : undefined;
    const refusal = checkout.refusalOf(source) ?? objection?.now();
    if (refusal === undefined) this.#taker ??= this.#take();
    else this.#withdraw();
    void this.#reply(refusal === undefined ? turnstile.size : 0, refusal);
    const news = refusal === undefined ? `working on ${source.files[0]}` : `refused ${source.files[0]}, as ${refusal}`;
    if (news !== this.#said) onNotice(`caller ${this.call.slice(0, 8)}: ${(this.#said = news)}`);
  }

  /** Hands back the jobs in hand, and ends their processes. */
  async end(): Promise<void> {
    this.#withdraw();
    await Promise.all([this.#withdrawn, briefly(this.#reply(0))]);
  }

  kill(): void {
    this.#workshop.kill();
  }

  #reply(slots: number, refusal?: string): Promise<unknown> {
    const reply: Reply = { worker: this.site.name, turn: this.#turn, slots, refusal };
    return this.site.link.publish(this.call, reply).catch(() => undefined);
  }

  #take(): Worker<Order, Answer> {
    const { link, turnstile } = this.site;
    const options = { ...link.options, ...STALLS, concurrency: turnstile.size, runRetryDelay: 1000 };
    const taker: Worker<Order, Answer> = new link.bullmq.Worker(
      this.call,
      (job, token) => this.#process(job, token!, taker !== this.#taker),
      options,
    );
    return taker.on("error", () => undefined);
  }

  #withdraw(): void {
    const taker = this.#taker;
    if (!taker) return;
    this.#taker = undefined;
    const closed = taker.close().catch(() => undefined);
    for (const stop of this.#active.keys()) stop.abort();
    const ended = Promise.allSettled([this.#withdrawn, ...[...this.#active.values()].map(({ done }) => done)]);
    this.#withdrawn = ended.then(() => Promise.all([briefly(closed), this.#workshop.rest()]));
  }

  async #work({ name, data }: Job<Order>, signal: AbortSignal): Promise<ReceiptContent> {
    const started = performance.now();
    const content = await this.#workshop.do(name, data, signal);
    const isShort = performance.now() - started < SHORT_JOB_MS;
    if (this.#taker) this.#taker.concurrency = this.site.turnstile.size * (isShort ? 2 : 1);
    return content;
  }

  #receiptFor({ id, data }: Job<Order>, content: ReceiptContent): string {
    const { root } = this.site.checkout;
    const runs = content.runs.map((run) => relocate(run, root));
    return wrap({ ...content, runs, settings: { ...content.settings, job: digestOfJob(id!, data) } });
  }

  async #process(job: Job<Order, Answer>, token: string, isLate: boolean): Promise<Answer> {
    const { name: worker, link, turnstile, onNotice } = this.site;
    const stop = new AbortController();
    const { signal } = stop;
    if (isLate) stop.abort();
    const done = turnstile.pass(signal, () => this.#work(job, signal));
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
        this.#objection = { turn: job.data.source.turn, now: error.now };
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
