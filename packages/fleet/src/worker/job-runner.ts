/** Turns one caller's jobs into receipts, from the checkout as it is at that moment. */
import type { ReceiptContent } from "#evidence";
import type { Checkout } from "../checkout.js";
import { doMutant } from "../jobs/mutant.js";
import { doRange } from "../jobs/range.js";
import type { JobData } from "../protocol.js";
import { Refusal, type Slot } from "./slot.js";
import type { SpareSlots } from "./spare-slots.js";

type Handler = (slot: Slot, order: JobData<never>) => Promise<ReceiptContent>;

const HANDLERS = new Map<string, Handler>([
  ["range", doRange],
  ["mutant", doMutant],
]);

export class JobRunner {
  readonly #idle: Slot[] = [];
  readonly #open = new Set<Slot>();

  constructor(
    private readonly checkout: Checkout,
    private readonly spares: SpareSlots,
  ) {}

  /** Returns the content of the job's receipt. Throws `Refusal` if this checkout is not the one for it. */
  async do(kind: string, order: JobData, signal: AbortSignal): Promise<ReceiptContent> {
    const handler = HANDLERS.get(kind);
    if (!handler) throw new Error(`there is no job of the kind "${kind}"`);
    for (let isRepeat = false; ; isRepeat = true) {
      this.#check(order);
      const slot = (isRepeat ? undefined : this.#idle.pop()) ?? this.spares.take();
      this.#open.add(slot);
      let isSound = false;
      try {
        const content = await slot.interruptible(signal, () => handler(slot, order as JobData<never>));
        this.#check(order);
        // A process keeps a module as it was when loaded, so the digests of the disk may not be those of what ran.
        const paths = [...new Set([...order.source.modules, ...content.modules].map(([path]) => path))];
        const written = this.checkout.writtenSince(slot.takenAt, paths);
        if (written !== undefined && isRepeat) throw new Error(`${written} keeps changing`);
        if (written !== undefined) continue;
        isSound = true;
        return content;
      } finally {
        if (isSound) this.#idle.push(slot);
        else await this.#close(slot);
      }
    }
  }

  /** Ends the processes that are not at work. */
  async closeIdle(): Promise<void> {
    await Promise.all(this.#idle.splice(0).map((slot) => this.#close(slot)));
  }

  kill(): void {
    for (const slot of this.#open) slot.kill();
  }

  #check({ source }: JobData): void {
    const refusal = this.checkout.refusalOf(source);
    if (refusal !== undefined) throw new Refusal(refusal, () => this.checkout.refusalOf(source));
  }

  async #close(slot: Slot): Promise<void> {
    await slot.close();
    this.#open.delete(slot);
  }
}
