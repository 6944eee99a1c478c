/** A line of work with a name: an actor, one life of a background task, the scenario's own code, or loaded modules'. */
export class Task {
  /** It crashed, or its run was cut short: nothing that it does counts any more. */
  dead = false;
  /** A fault has broken a connection of its, which a client may report with errors of its own. */
  wasStruck = false;
  /** How many steps it has made. */
  steps = 0;
  /** For an actor: itself and those of its calls that have not ended. */
  unfinished = 0;
  /** Its `Math.random`. */
  random: (() => number) | undefined;
  /** What an operating system would do when it dies, such as freeing its locks. */
  atCrash: Set<() => void> | undefined;
  /** What the schedule calls it. */
  stepName: string;

  constructor(
    readonly name: string,
    readonly role: "actor" | "background" | "scenario" | "module",
    /** Its number in the run. */
    readonly id: number,
    /** Shared by the lives of a background task, so that no two of its steps have one name. */
    readonly counts = new Map<string, number>(),
  ) {
    this.stepName = name;
  }

  /** Counts one more use of a name, from 1. */
  nth(name: string): number {
    const nth = (this.counts.get(name) ?? 0) + 1;
    this.counts.set(name, nth);
    return nth;
  }
}
