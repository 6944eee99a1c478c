import { type Event, type ReceiptHeader, ReceiptWriter, type RunStart } from "#evidence";

const FLUSH_MS = 50;
const FLUSH_EVENTS = 1024;

/** A live run's record on disk, which a crash leaves intact but never whole. */
export class Journal {
  /** What stopped the writing, such as a full disk. */
  trouble: unknown;
  readonly #writer: ReceiptWriter;
  readonly #timer = setInterval(() => this.#flush(), FLUSH_MS).unref();
  readonly #pending = new Map<number, Event>();
  #inRun = false;

  constructor(folder: string, header: ReceiptHeader) {
    this.#writer = new ReceiptWriter(folder, header);
  }

  get path(): string {
    return this.#writer.path;
  }

  /** Returns what takes the run's events. */
  beginRun(start: RunStart): (event: Event) => void {
    this.#flush();
    this.#write(() => {
      if (this.#inRun)
        this.#writer.endRun({ schedule: [], complete: false, endTime: 0, controls: [], secrets: 0, ambient: [] });
      this.#writer.beginRun(start);
    });
    this.#inRun = true;
    return (event) => {
      if (this.#pending.set(event.id, event).size >= FLUSH_EVENTS) this.#flush();
    };
  }

  close(): void {
    clearInterval(this.#timer);
    this.#flush();
  }

  #flush(): void {
    const events = [...this.#pending.values()];
    this.#pending.clear();
    this.#write(() => this.#writer.events(events));
  }

  /** An error must not be thrown into the code under test, which happens to be recording. */
  #write(write: () => void): void {
    try {
      if (!this.trouble) write();
    } catch (error) {
      this.trouble = error;
    }
  }
}
