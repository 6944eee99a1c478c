import type { Scope } from "../scope.js";
import type { WireStep } from "./recorded-call.js";

/** One message on its way, or with no bytes the end of the stream. */
export interface Item {
  bytes: Buffer | undefined;
  /** Whose code it is for. */
  scope: Scope | undefined;
  /** What holds it, until that is released. */
  step?: WireStep | undefined;
  /** Hears that it is about to go. */
  going?(): void;
  /** That code runs in real time. */
  isReal?: boolean | undefined;
  /** The client answers it by itself, and what it does for that is no step. */
  prompts?: boolean | undefined;
  /** It is a reply to chatter, and waits for its connection's turn. */
  awaitsTurn?: boolean | undefined;
  /** It is bytes of an unknown protocol, which more may join. */
  isUnframed?: boolean;
}

/** One direction of a connection: bytes come in, are cut into messages, and leave in order. */
export class Direction {
  readonly queue: Item[] = [];
  /** Bytes of a message that is not whole yet. */
  #tail: Buffer[] = [];
  /** How many bytes of that message have been let go ahead of the rest. */
  ahead = 0;
  #isFlushing = false;

  constructor(private readonly send: (bytes: Buffer | undefined, first: Item) => void) {}

  get hasTail(): boolean {
    return this.#tail.length > 0;
  }

  add(chunk: Buffer): void {
    this.#tail.push(chunk);
  }

  /** Takes the bytes of the next message, less those that went ahead. */
  cut(size: number): Buffer {
    const all = joined(this.#tail);
    const length = size - this.ahead;
    this.#tail = length < all.length ? [all.subarray(length)] : [];
    this.ahead = 0;
    return all.subarray(0, length);
  }

  cutTail(): Buffer {
    const bytes = joined(this.#tail.splice(0));
    this.ahead += bytes.length;
    return bytes;
  }

  /** Sends what nothing holds, and offers the step of what is then first. Neighbours go in one chunk. */
  flush(): void {
    if (this.#isFlushing) return;
    this.#isFlushing = true;
    try {
      for (let count = this.#free(); count > 0; count = this.#free()) {
        const items = this.queue.splice(0, count);
        for (const item of items) item.going?.();
        const [first] = items as [Item];
        this.send(first.bytes && joined(items.map(({ bytes }) => bytes!)), first);
      }
    } finally {
      this.#isFlushing = false;
    }
    this.queue[0]?.step?.offer(this.queue);
  }

  #free(): number {
    const { queue } = this;
    if (queue[0]?.step?.isParked && queue.some(({ step }) => !step?.isParked)) queue[0].step.giveWay();
    const isFree = ({ step, awaitsTurn }: Item): boolean => (step ? step.isReleased : !awaitsTurn);
    if (!queue[0] || !isFree(queue[0])) return 0;
    const end = queue.findIndex((item) => !isFree(item) || !item.bytes);
    return end < 0 ? queue.length : Math.max(end, 1);
  }
}

const joined = (chunks: Buffer[]): Buffer => (chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks));
