/** A call's BullMQ queue, with a promise for each job in it. */
import type { Queue, QueueEvents } from "bullmq";
import { WorkerLost } from "#project";
import type { Link } from "../link.js";
import { type Answer, ATTEMPTS, type JobData } from "../protocol.js";

/** Results travel in the queue's events, so Redis holds a few hundred of them at most. */
const KEPT_EVENTS = 1000;
/** A job that has ended is gone a moment before its result is heard, so it must be missed more than once. */
const MISSES = 3;

interface Pending {
  /** `undefined` if the job has vanished from Redis. */
  resolve(answer: Answer | undefined): void;
  reject(error: Error): void;
  audits: number;
  misses: number;
}

export class JobQueue {
  /** Jobs that nobody waits for, and that a worker may still be doing. */
  readonly cancelled = new Set<string>();
  readonly #pending = new Map<string, Pending>();
  readonly #queue: Queue;
  readonly #events: QueueEvents;

  constructor(
    private readonly link: Link,
    call: string,
  ) {
    const { Queue, QueueEvents } = link.bullmq;
    this.#queue = new Queue(call, {
      ...link.options,
      streams: { events: { maxLen: KEPT_EVENTS } },
      defaultJobOptions: { attempts: ATTEMPTS, removeOnComplete: true, removeOnFail: true, stackTraceLimit: 0 },
    }).on("error", () => undefined);
    this.#events = new QueueEvents(call, { ...link.options, lastEventId: "0" })
      .on("error", () => undefined)
      .on("completed", ({ jobId, returnvalue }) => this.#take(jobId)?.resolve(returnvalue as unknown as Answer))
      .on("failed", ({ jobId, failedReason }) => this.#take(jobId)?.reject(new WorkerLost(failedReason)));
  }

  /** Adds a job. However often it is run, it has one answer. */
  send(kind: string, id: string, order: JobData): Promise<Answer | undefined> {
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve, reject, audits: 0, misses: 0 });
      this.#queue.add(kind, order, { jobId: id }).catch((error: unknown) => {
        this.#take(id)?.reject(new WorkerLost(`Redis did not take the job: ${this.link.explain(error)}`));
      });
    });
  }

  cancel(id: string, why: string): void {
    const pending = this.#take(id);
    if (!pending) return;
    pending.reject(new WorkerLost(why));
    this.cancelled.add(id);
    this.#queue.remove(id).then(
      (isRemoved) => isRemoved && this.cancelled.delete(id),
      () => undefined,
    );
  }

  cancelAll(why: string): void {
    for (const id of this.#pending.keys()) this.cancel(id, why);
  }

  /** Looks for the older jobs in Redis: one that was restarted or flushed says nothing of what it has forgotten. */
  audit(): void {
    for (const [id, pending] of this.#pending) {
      if (pending.audits++ === 0) continue;
      this.link.redis.exists(this.#queue.toKey(id)).then(
        (found) => !found && ++pending.misses >= MISSES && this.#take(id)?.resolve(undefined),
        () => undefined,
      );
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#events.close(), this.#queue.close()]);
  }

  #take(id: string): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    this.cancelled.delete(id);
    return pending;
  }
}
