/** A guess at which calls of a run touch what another strand touches, from their names and first arguments. */
import type { Sighting } from "./scout.js";
import { seemsToRead } from "./steps.js";

/** The calls to one control, or with one first argument. */
class Usage {
  #first: Sighting | undefined;
  #isShared = false;
  #isWritten = false;
  #hasSeveralMethods = false;

  add(sighting: Sighting): void {
    const { strand, choice } = (this.#first ??= sighting);
    this.#isShared ||= strand !== sighting.strand;
    this.#hasSeveralMethods ||= choice.name !== sighting.choice.name;
    this.#isWritten ||= !seemsToRead(sighting.choice.name);
  }

  /** Strands that all call one method, as they would a logger, race less often than a reader and a writer. */
  get contention(): number {
    return !this.#isShared || !this.#isWritten ? 0 : this.#hasSeveralMethods ? 1 : 0.2;
  }
}

/** Any step may matter, since code can share state that we cannot see. */
const LEAST = 0.1;

const controlOf = ({ choice }: Sighting): string => choice.name.split(/[. ]/, 1)[0]!;
const hasKey = ({ subject }: Sighting): boolean => subject !== undefined && Object(subject) !== subject;
const isCall = ({ choice }: Sighting): boolean => choice.point === "call" || choice.point === "reply";

export class Contention {
  readonly #controls = new Map<unknown, Usage>();
  readonly #keys = new Map<unknown, Usage>();

  constructor(sightings: readonly Sighting[]) {
    for (const sighting of sightings) {
      if (sighting.choice.point !== "call") continue;
      usageIn(this.#controls, controlOf(sighting)).add(sighting);
      if (hasKey(sighting)) usageIn(this.#keys, sighting.subject).add(sighting);
    }
  }

  /** More than 0, and at most 1. */
  of(sighting: Sighting): number {
    if (!isCall(sighting)) return 2 * LEAST;
    const control = usageIn(this.#controls, controlOf(sighting)).contention;
    if (!hasKey(sighting)) return Math.max(0.7 * control, LEAST);
    const key = usageIn(this.#keys, sighting.subject).contention;
    return Math.max(key * Math.max(control, 0.3), 0.3 * control, LEAST);
  }

  /** A step's first argument, if strands seem to race for it. */
  contestedKeyOf(sighting: Sighting): unknown {
    return this.#keys.get(sighting.subject)?.contention === 1 ? sighting.subject : undefined;
  }
}

function usageIn(usages: Map<unknown, Usage>, what: unknown): Usage {
  return usages.get(what) ?? usages.set(what, new Usage()).get(what)!;
}
