import type { Choice } from "#evidence";
import type { Step } from "./step.js";

const POINTS = { start: 0, call: 1, reply: 2, timer: 3, blocked: 4, unblocked: 5, random: 6 };

/** The choices that a run has made, with a hash that tells them from another run's. */
export class Schedule {
  readonly choices: Choice[] = [];
  #high = 0;
  #low = 1;

  /** 53 bits. */
  get fingerprint(): number {
    return (this.#high >>> 11) * 2 ** 32 + (this.#low >>> 0);
  }

  add({ choice, task, serial }: Step, faults: readonly string[]): void {
    const { fault, amount, overlap, inline } = choice;
    if (fault !== undefined) this.#hash(faults.indexOf(fault), fault === "delay" ? amount! * 2 ** 32 : 0);
    if (overlap !== undefined || inline) this.#hash(-1, overlap ?? -1);
    this.choices.push(choice);
    this.#hash(task.id * 8 + POINTS[choice.point], serial);
  }

  addRandom(taskId: number, choice: Choice): void {
    this.choices.push(choice);
    this.#hash(taskId, choice.amount! * 2 ** 32);
  }

  #hash(a: number, b: number): void {
    const high = Math.imul((this.#high + this.#low) ^ a, 0x9e3779b1);
    const low = Math.imul(this.#low ^ b, 0x85ebca6b) + (this.#high = high ^ (high >>> 15));
    this.#low = low ^ (low >>> 13);
  }
}
