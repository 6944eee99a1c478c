/**
 * Partial order sampling: Yuan, Yang and Gu, "Partial Order Aware Concurrency Sampling", CAV 2018. This is its basic
 * form, which never draws a priority again: we cannot see which steps conflict.
 */
import { Heap } from "../heap.js";
import type { Step } from "../run/step.js";
import { Chance } from "./chance.js";

export class Pos extends Chance {
  readonly #queue = new Heap<Step>();

  added(step: Step): void {
    this.#queue.push(this.rng.float(), step);
  }

  override pick(): Step {
    for (;;) {
      const step = this.#queue.pop()!;
      if (step.slot >= 0) return step;
    }
  }
}
