import { Rng } from "../rng.js";
import { spareAll, strikeAtRandom } from "./faults.js";
import { mixedPlan, overlapTurn, ROUND, scoutRanking } from "./mix.js";
import { overlapping } from "./overlaps.js";
import { Plain } from "./plain.js";
import { Prioritised } from "./prioritised.js";
import { pct, pos } from "./rankings.js";
import { Scout } from "./scout.js";
import type { Strategy } from "../kernel/strategy.js";
import { Survey } from "./survey.js";
import { Uniform } from "./uniform.js";

export const STRATEGY_NAMES = ["mix", "pos", "pct", "random", "systematic"] as const;
export type StrategyName = (typeof STRATEGY_NAMES)[number];

/** The run of each round that takes plain Node's own order. */
const PLAIN_TURN = 3;
/** How many steps one may be held back across, beyond the length of the scout's run. */
const PATIENCE = 100;
/** POS seldom holds a step for long, so a high limit costs polling code little. */
const POS_PATIENCE = 1000;

/**
 * Gives each run of a seeded search its strategy. With `mix` and `pct`, runs come in rounds: a round's first run is its
 * scout, and the others use what the scout saw. Run i still depends on nothing but the code, the seed and i.
 */
export class Sampler {
  #round: { first: number; scout: Scout; survey?: Survey } | undefined;

  constructor(
    readonly name: Exclude<StrategyName, "systematic">,
    readonly seed: number,
  ) {}

  /** The scout that must be run before run `index` can be. There is none if runs are made in order from 0. */
  prerequisiteOf(index: number): number | undefined {
    const first = index - (index % ROUND);
    const hasScout = (this.name === "mix" || this.name === "pct") && first !== index;
    return hasScout && this.#round?.first !== first ? first : undefined;
  }

  strategyOf(index: number): Strategy {
    const { name, seed } = this;
    const rng = Rng.of(seed, index, "schedule");
    if (index % ROUND === PLAIN_TURN && (name === "mix" || index < ROUND)) return new Plain(rng.float());
    if (name === "random") return new Uniform({ rng, faults: strikeAtRandom(rng) });
    if (name === "pos") return new Prioritised({ rng, faults: strikeAtRandom(rng) }, pos(rng), POS_PATIENCE);
    if (index % ROUND === 0) {
      const ranking = name === "pct" ? pct(rng, 1, 0) : scoutRanking(rng, index / ROUND);
      this.#round = { first: index, scout: new Scout(new Prioritised({ rng, faults: spareAll }, ranking, PATIENCE)) };
      return this.#round.scout;
    }
    const round = this.#round!;
    const survey = (round.survey ??= new Survey(
      round.scout,
      Rng.of(seed, round.first, "survey"),
      Rng.of(seed, 0, "sweep").float(),
    ));
    const nth = name === "mix" ? overlapTurn(survey, index) : undefined;
    if (nth !== undefined) return overlapping(rng, nth, survey.candidates);
    const { ranking, faults } =
      name === "pct"
        ? { ranking: pct(rng, 3 - (index % 2), survey.length), faults: strikeAtRandom(rng) }
        : mixedPlan(rng, survey, index % ROUND > PLAIN_TURN ? index - 1 : index);
    return ranking ? new Prioritised({ rng, faults }, ranking, PATIENCE + survey.length) : new Uniform({ rng, faults });
  }
}
