/** Slots whose processes have started and have loaded nothing of the project, so that a caller need not wait for one. */
import { Slot } from "./slot.js";

export class SpareSlots {
  readonly #slots: Slot[] = [];
  #isClosed = false;

  constructor(
    private readonly root: string,
    private readonly count: number,
  ) {}

  /** Starts what is missing. That takes CPU from any job, so call it when there is none. */
  refill(): void {
    while (!this.#isClosed && this.#slots.length < this.count) {
      const slot = new Slot(this.root);
      slot.worker.warm();
      this.#slots.push(slot);
    }
  }

  take(): Slot {
    return Object.assign(this.#slots.shift() ?? new Slot(this.root), { takenAt: Date.now() });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#slots.splice(0).map((slot) => slot.close()));
  }
}
