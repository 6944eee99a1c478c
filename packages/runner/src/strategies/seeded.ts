import { Rng } from "../rng.js";
import { Chance } from "./chance.js";
import { Pos } from "./pos.js";
import type { Strategy } from "./strategy.js";

export const STRATEGY_NAMES = ["mix", "pos", "random"] as const;
export type StrategyName = (typeof STRATEGY_NAMES)[number];

/** The strategy of one run of a search. It is a function of the seed and the run's number alone. */
export function seededStrategy(name: StrategyName, seed: number, index: number): Strategy {
  const rng = Rng.of(seed, index, "schedule");
  return name === "random" ? new Chance(rng) : new Pos(rng);
}
