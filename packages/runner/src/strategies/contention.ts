/** Which calls of a run touch what another strand touches, from their access and their first arguments. */
import type { Sighting } from "./scout.js";

/** The calls on one resource, or with one first argument. */
class Usage {
  #first: Sighting | undefined;
  #isShared = false;
  #isWritten = false;
  #hasSeveralKinds = false;

  add(sighting: Sighting, writes: boolean): void {
    const { strand, choice, reads } = (this.#first ??= sighting);
    this.#isShared ||= strand !== sighting.strand;
    this.#hasSeveralKinds ||= choice.name !== sighting.choice.name || reads !== sighting.reads;
    this.#isWritten ||= writes;
  }

  /** Strands that all call one method, as they would a logger, race less often than a reader and a writer. */
  get contention(): number {
    return !this.#isShared || !this.#isWritten ? 0 : this.#hasSeveralKinds ? 1 : 0.2;
  }
}

/** Any step may matter, since code can share state that we cannot see. */
const LEAST = 0.1;

const hasKey = ({ subject }: Sighting): boolean => subject !== undefined && Object(subject) !== subject;
const isCall = ({ choice }: Sighting): boolean => choice.point === "call" || choice.point === "reply";

export class Contention {
  readonly #resources = new Map<unknown, Usage>();
  readonly #keys = new Map<unknown, Usage>();

  constructor(sightings: readonly Sighting[]) {
    for (const sighting of sightings) {
      if (sighting.choice.point !== "call") continue;
      for (const { resource, writes } of sighting.access) usageIn(this.#resources, resource).add(sighting, writes);
      if (hasKey(sighting)) usageIn(this.#keys, sighting.subject).add(sighting, !sighting.reads);
    }
  }

  /** More than 0, and at most 1. */
  of(sighting: Sighting): number {
    if (!isCall(sighting)) return 2 * LEAST;
    const shared = Math.max(0, ...sighting.access.map(({ resource }) => usageIn(this.#resources, resource).contention));
    if (!hasKey(sighting)) return Math.max((sighting.isIo ? 1 : 0.7) * shared, LEAST);
    const key = usageIn(this.#keys, sighting.subject).contention;
    return Math.max(key * Math.max(shared, 0.3), 0.3 * shared, LEAST);
  }

  /** What strands seem to race for in a step: its first argument or, in I/O, a resource and what is done to it. */
  contestedKeyOf({ subject, isIo, access, reads }: Sighting): unknown {
    if (!isIo) return this.#keys.get(subject)?.contention === 1 ? subject : undefined;
    const contested = access.find(({ resource }) => this.#resources.get(resource)?.contention === 1);
    return contested && `${contested.resource} ${reads}`;
  }
}

function usageIn(usages: Map<unknown, Usage>, what: unknown): Usage {
  return usages.get(what) ?? usages.set(what, new Usage()).get(what)!;
}
