/** What a scout's run shows of a scenario: where a later run might hold a step back, or strike one. */
import type { Choice } from "#evidence";
import type { Rng } from "../rng.js";
import { keyOf } from "../kernel/step.js";
import { Contention } from "./contention.js";
import { Candidates } from "./meeting.js";
import type { Scout } from "./scout.js";

/** Steps that are alike, such as the passes of a loop, or one call in ten like actors. They share one weight. */
export interface Site {
  steps: Choice[];
  /** How likely it is to matter: more than 0, and at most 1. */
  weight: number;
  /** The fault to try there, if it is a site for one. */
  fault?: string;
}

/** A step to hold back, or with `fault`, to strike. */
export interface Target {
  step: Choice;
  fault: string | undefined;
}

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

export class Survey {
  /** The steps in the scout's run. */
  readonly length: number;
  readonly candidates: Candidates;
  /** Both lists are in the order in which to try them: random, but the weightier tend to come early. */
  readonly holds: Site[];
  readonly faults: Site[];
  /** All the steps were one actor's, as in a test, whose branches have no names. */
  readonly hasOneActor: boolean;
  readonly strands: number;
  readonly #seen = new Set<string>();

  readonly #targets: { holds?: Target[]; faults?: Target[] } = {};

  /** `phase`, at least 0 and less than 1, is where sweeps start. It is the same for all the surveys of a search. */
  constructor(
    { sightings, length }: Scout,
    rng: Rng,
    private readonly phase: number,
  ) {
    const contention = new Contention(sightings);
    const [holds, faults] = [new Map<string, Site>(), new Map<string, Site>()];
    const readers = new Set<number>();
    for (const sighting of sightings) {
      const { choice, strand, reads } = sighting;
      if (choice.point === "start") continue;
      const label = `${choice.point} ${choice.name} ${String(contention.contestedKeyOf(sighting))}`;
      const weight = contention.of(sighting) * placeOf(choice, reads, readers.has(strand));
      join(holds, label, choice, weight);
      for (const fault of sighting.faults ?? [])
        join(faults, `${fault} ${label}`, choice, reads ? 0.4 : 1).fault = fault;
      if (reads) readers.add(strand);
      this.#seen.add(`${choice.actor}\0${choice.name}`);
    }
    this.length = length;
    this.candidates = new Candidates(
      sightings.filter(({ canOverlap }) => canOverlap).map(({ choice }) => choice),
      sightings.map(({ choice }) => choice),
    );
    this.strands = new Set(sightings.map(({ strand }) => strand)).size;
    this.hasOneActor = sightings.every(({ choice }) => choice.actor === sightings[0]!.choice.actor);
    this.holds = inWeightedOrder(holds, rng);
    this.faults = inWeightedOrder(faults, rng);
  }

  /** Whether the scout saw this actor make a call of this name. If not, the run is on a path of its own. */
  knows({ actor, name }: Choice): boolean {
    return this.#seen.has(`${actor}\0${name}`);
  }

  /**
   * The nth target of a sweep, which gives no step more weight than another: the bug may be in one pass of a long loop.
   * Strides of the golden ratio leave no wide gap, and carry on from one survey to the next.
   */
  sweep(kind: "holds" | "faults", nth: number): Target {
    const targets = (this.#targets[kind] ??= this[kind]
      .flatMap(({ steps, fault }) => steps.map((step) => ({ step, fault, key: `${fault} ${keyOf(step)}` })))
      .sort((a, b) => (a.key < b.key ? -1 : 1)));
    return targets[Math.floor(((this.phase + nth * GOLDEN_RATIO) % 1) * targets.length)]!;
  }

  /** A step to hold back, by weight. There must be a site. */
  anyHold(rng: Rng): Choice {
    let left = rng.float() * this.holds.reduce((sum, { weight }) => sum + weight, 0);
    return stepOf(this.holds.find(({ weight }) => (left -= weight) <= 0) ?? this.holds[0]!, rng);
  }
}

/** A window matters most between a read and the write that rests on it. */
function placeOf({ point }: Choice, reads: boolean, followsRead: boolean): number {
  if (point !== "call") return reads ? 0.7 : 0.2;
  return reads ? 0.3 : followsRead ? 1 : 0.7;
}

function join(sites: Map<string, Site>, label: string, choice: Choice, weight: number): Site {
  const site = sites.get(label) ?? sites.set(label, { steps: [], weight }).get(label)!;
  site.steps.push(choice);
  site.weight = Math.max(site.weight, weight);
  return site;
}

/** Sampling without replacement, as by Efraimidis and Spirakis. The power makes a weight count for more. */
function inWeightedOrder(sites: Map<string, Site>, rng: Rng): Site[] {
  return [...sites.values()]
    .map((site) => ({ site, turn: -Math.log(1 - rng.float()) / site.weight ** 3 }))
    .sort((a, b) => a.turn - b.turn)
    .map(({ site }) => site);
}

/** One of a site's steps. The ends of a loop matter more often than its middle. */
export function stepOf({ steps }: Site, rng: Rng): Choice {
  const choice = rng.among(steps);
  const end = rng.below(4);
  const isOwn = ({ actor }: Choice): boolean => actor === choice.actor;
  return end === 0 ? steps.find(isOwn)! : end === 1 ? steps.findLast(isOwn)! : choice;
}
