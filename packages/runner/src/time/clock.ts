import { Heap } from "../heap.js";
import type { Step } from "../run/step.js";
import { real } from "./real.js";

/** A step that becomes ready at a time. */
export interface Alarm {
  readonly at: number;
  /** How long it was set for. */
  readonly delay: number;
  readonly step: Step;
  cancelled: boolean;
}

/** A run's time, in milliseconds from its start. */
export class Clock {
  #virtualNow = 0;
  #alarms: Heap<Alarm> | undefined;
  readonly #realStart: number;

  constructor(readonly isVirtual: boolean) {
    this.#realStart = isVirtual ? 0 : real.now();
  }

  get now(): number {
    return this.isVirtual ? this.#virtualNow : real.now() - this.#realStart;
  }

  set(delay: number, step: Step): Alarm {
    const alarm = { at: this.#virtualNow + delay, delay, step, cancelled: false };
    (this.#alarms ??= new Heap()).push(alarm.at, alarm);
    return alarm;
  }

  /** The earliest alarm whose step is still wanted. */
  next(isWanted: (step: Step) => boolean): Alarm | undefined {
    const alarms = this.#alarms;
    while (alarms?.first && (alarms.first.cancelled || !isWanted(alarms.first.step))) alarms.pop();
    return alarms?.first;
  }

  /** Moves to an alarm's time, and returns the steps that are then due. */
  advanceTo({ at }: Alarm): Step[] {
    this.#virtualNow = at;
    const due: Step[] = [];
    while (this.#alarms!.first?.at === at) {
      const { step, cancelled } = this.#alarms!.pop()!;
      if (!cancelled) due.push(step);
    }
    return due;
  }
}
