import { Heap } from "#algorithms";
import type { Step } from "./step.js";

/** A timer this short may fire beside pending I/O, as it does in Node. */
const SHORT_MS = 1;
/** Code that reads the clock this often with no step between is spinning, and each such count takes 1 ms. */
const SPIN_READS = 2000;

/** Virtual time, in milliseconds from the run's start, and the steps that wait for it. */
export class Clock {
  now = 0;
  /** Readings since the last step. */
  reads = 0;
  /** How many steps have been set. */
  count = 0;
  /** Each waiting step, with its place in the order in which they were set. */
  readonly pending = new Map<Step, number>();
  readonly #long = new Heap<Step>();
  readonly #short = new Set<Step>();
  /** The last step of each delay that has come due. */
  #lastDue: Map<number, Step> | undefined;

  /** The time, for the code under test. */
  read(): number {
    if (++this.reads % SPIN_READS === 0) this.now++;
    return this.now;
  }

  set(step: Step): void {
    step.at = this.now + step.delay!;
    this.pending.set(step, this.count++);
    if (step.delay! <= SHORT_MS && step.phase === "timers") this.#short.add(step);
    else this.#long.push(step.at, step);
  }

  cancel(step: Step): void {
    if (this.pending.delete(step)) this.#short.delete(step);
  }

  /** The earliest waiting step. */
  get next(): Step | undefined {
    const [long, short] = [this.#firstLong, this.#firstShort];
    return short && !(long && long.at <= short.at) ? short : long;
  }

  /** Takes the next short timer ahead of its time, unless that would bring a longer one due. */
  takeShort(): Step | undefined {
    const step = this.#short.size > 0 ? this.next : undefined;
    if (!step || !this.#short.has(step)) return undefined;
    this.cancel(step);
    return this.#inLine(step);
  }

  /** Moves to a time, unless that has passed, and takes the steps that are then due. */
  advanceTo(time: number): Step[] {
    this.now = Math.max(this.now, time);
    const due: [Step, number][] = [];
    for (let step = this.next; step && step.at <= this.now; step = this.next) {
      due.push([step, this.pending.get(step)!]);
      this.cancel(step);
    }
    due.sort(([a, first], [b, second]) => a.at - b.at || first - second);
    let earlier: Step | undefined;
    return due.map(([step], position) => {
      const before = due[position - 1]?.[0];
      if (before?.phase === "timers" && before.at < step.at) earlier = before;
      if (step.phase === "timers") step.after = earlier;
      return this.#inLine(step);
    });
  }

  /** Node keeps a list for each delay, so timers of one delay fire in the order in which they were set. */
  #inLine(step: Step): Step {
    if (step.phase !== "timers") return step;
    const last = (this.#lastDue ??= new Map<number, Step>()).get(step.delay!);
    if (last && !last.isOver) step.after = last;
    this.#lastDue.set(step.delay!, step);
    return step;
  }

  get #firstLong(): Step | undefined {
    const long = this.#long;
    while (long.first && !this.pending.has(long.first)) long.pop();
    return long.first;
  }

  get #firstShort(): Step | undefined {
    return this.#short.size > 0 ? this.#short.values().next().value : undefined;
  }
}
