import type { Access, Choice } from "#evidence";
import { onlyReads, type Step } from "../kernel/step.js";
import type { Strategy } from "../kernel/strategy.js";

/** A step of a scout's run. */
export interface Sighting {
  choice: Choice;
  /** What tells it from like steps. I/O has none, since its `access` says more. */
  subject: unknown;
  access: readonly Access[];
  reads: boolean;
  isIo: boolean;
  canOverlap: boolean;
  strand: number;
  /** The faults that could have struck it. */
  faults: readonly string[] | undefined;
}

/** A longer run is known by its start alone. */
const MAX_SIGHTINGS = 5000;

/** Follows another strategy, strikes nothing, and notes what it sees. */
export class Scout implements Strategy {
  readonly sightings: Sighting[] = [];
  /** The steps of its run. */
  length = 0;
  readonly #strands = new Map<Step, number>();
  #strandCount = 0;
  #last: Step | undefined;

  constructor(private readonly leader: Strategy) {}

  added(step: Step): void {
    this.leader.added?.(step);
    if (this.length >= MAX_SIGHTINGS) return;
    const goesOn = this.#last?.task === step.task;
    if (goesOn) this.#last = undefined;
    this.#strands.set(step, goesOn ? this.sightings.at(-1)!.strand : this.#strandCount++);
  }

  pick(ready: readonly Step[]): Step {
    const step = (this.#last = this.leader.pick(ready));
    const { choice, subject, isIo, work } = step;
    if (this.length++ < MAX_SIGHTINGS)
      this.sightings.push({
        choice,
        subject: isIo ? undefined : subject,
        isIo,
        canOverlap: step.canOverlap,
        access: work.access ?? [],
        reads: onlyReads(step),
        strand: this.#strands.get(step)!,
        faults: undefined,
      });
    this.#strands.delete(step);
    return step;
  }

  strike(_step: Step, allowed: readonly string[]): undefined {
    if (this.length <= MAX_SIGHTINGS) this.sightings.at(-1)!.faults = allowed;
  }

  random(choice: Choice): number {
    return this.leader.random(choice);
  }
}
