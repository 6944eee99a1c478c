/** Live runs go to disk as they happen, and are in no memory until they are judged. */
import { BadInput, type Event, type ReceiptHeader, ReceiptWriter, type RunStart, salvageReceipt } from "#evidence";
import type { EventStore } from "#runner";
import type { Reply } from "./wire.js";

const FLUSH_MS = 50;
const FLUSH_EVENTS = 256;
/** A long run may learn a secret with each request, so rewriting its file gets this much time, and this share more. */
const REWRITE_MS = 500;
const REWRITE_SHARE = 0.05;

interface Surroundings {
  send(reply: Reply): void;
  /** Hears that the writing has stopped, as on a full disk. There is then no point in going on. */
  interrupt(): void;
}

/** The live runs of one job, each in a `*.partial.receipt` that a crash leaves intact but never whole. */
export class Journals {
  /** What stopped the writing. The job has no result but this. */
  trouble: unknown;
  /** Nobody will hear the verdict, so a run is written to its end and not read back. */
  isOrphaned = false;
  readonly #writers: ReceiptWriter[] = [];
  readonly #ended: Event[][] = [];

  constructor(
    private readonly folder: string,
    private readonly header: ReceiptHeader,
    private readonly surroundings: Surroundings,
  ) {}

  begin(start: RunStart): EventStore {
    const writer = this.#insist(() => new ReceiptWriter(this.folder, this.header));
    this.#writers.push(writer);
    this.#attempt(() => writer.beginRun(start));
    this.surroundings.send({ type: "journal", path: writer.path });

    const pending = new Map<number, Event>();
    const began = performance.now();
    let rewritingMs = 0;
    /** Set while the file may hold a secret. */
    let redact: ((event: Event) => Event) | undefined;
    const rewrite = (isLast = false): void => {
      const now = performance.now();
      if (!redact || (!isLast && rewritingMs > REWRITE_MS + (now - began) * REWRITE_SHARE)) return;
      for (const [id, event] of pending) pending.set(id, redact(event));
      this.#attempt(() => writer.rewriteEvents(redact!));
      redact = undefined;
      rewritingMs += performance.now() - now;
    };
    const flush = (): void => {
      rewrite();
      const events = [...pending.values()].map((event) => redact?.(event) ?? event);
      pending.clear();
      this.#attempt(() => writer.events(events));
    };
    const timer = setInterval(flush, FLUSH_MS).unref();
    return {
      put: (event) => void (pending.set(event.id, event).size >= FLUSH_EVENTS && flush()),
      redact(latest) {
        redact = latest;
        rewrite();
      },
      close: () => {
        clearInterval(timer);
        rewrite(true);
        flush();
        const digest = writer.close();
        return this.#insist(() => this.#readBack(writer.path, digest));
      },
    };
  }

  /**
   * Sends the runs' events in small batches, since one message would need several copies of them all at once.
   * Returns their lists, emptied. A reply that holds both these and the runs lets the supervisor fill them again.
   */
  handOver(): Event[][] {
    this.#ended.forEach((events, run) => {
      for (let at = 0; at < events.length; at += FLUSH_EVENTS)
        this.surroundings.send({ type: "events", run, events: events.slice(at, at + FLUSH_EVENTS) });
      events.length = 0;
    });
    return this.#ended;
  }

  /** For a scenario that was refused. It is no evidence, and may have been refused for a secret in its input. */
  discard(): void {
    for (const writer of this.#writers) writer.discard();
  }

  #readBack(path: string, written: string): Event[] {
    if (this.isOrphaned) throw new BadInput("the supervisor has gone");
    const { runs, digest } = salvageReceipt(path);
    if (digest !== written) throw new BadInput(`${path}: changed by something else while its run was under way`);
    this.#ended.push(runs[0]!.events);
    return runs[0]!.events;
  }

  #insist<T>(work: () => T): T {
    if (this.trouble) throw this.trouble;
    try {
      return work();
    } catch (error) {
      throw (this.trouble = error);
    }
  }

  /** An error must not be thrown into the code under test, which happens to be recording. */
  #attempt(write: () => void): void {
    try {
      if (!this.trouble) this.#insist(write);
    } catch {
      setImmediate(() => this.surroundings.interrupt());
    }
  }
}
