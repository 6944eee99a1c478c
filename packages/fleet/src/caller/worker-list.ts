/** The workers that have lately replied to a caller's offer. */
import { BEAT_MS, type Reply } from "../protocol.js";

const FORGET_AFTER_BEATS = 5000 / BEAT_MS;

export class WorkerList {
  readonly #replies = new Map<string, Reply & { age: number }>();

  /** Takes a reply, and says whether it is a refusal that is news. */
  hear(reply: Reply): boolean {
    const { worker, slots, refusal } = reply;
    if (!Number.isSafeInteger(slots) || slots < 0) return false;
    const before = this.#replies.get(worker)?.refusal;
    this.#replies.set(worker, { ...reply, age: 0 });
    return refusal !== undefined && refusal !== before;
  }

  beat(): void {
    for (const [worker, reply] of this.#replies) if (++reply.age > FORGET_AFTER_BEATS) this.#replies.delete(worker);
  }

  clear(): void {
    this.#replies.clear();
  }

  get workers(): number {
    return [...this.#replies.values()].filter(({ slots }) => slots > 0).length;
  }

  /** How many jobs the workers can do at once. */
  get slots(): number {
    let sum = 0;
    for (const { slots } of this.#replies.values()) sum += slots;
    return sum;
  }

  /** Why no work is being done. */
  absence(address: string): string {
    const refusing = [...this.#replies.values()].filter(({ refusal }) => refusal !== undefined);
    const [first] = refusing;
    if (!first) return `no worker is listening on ${address}`;
    const others = refusing.length > 1 ? ` (${refusing.length} workers refused in all)` : "";
    return `no worker can do this: ${first.worker} refused, as ${first.refusal}${others}`;
  }
}
