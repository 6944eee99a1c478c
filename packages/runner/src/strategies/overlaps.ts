/** Runs in which steps overlap, to find races whose window is a few microtasks wide. */
import type { Step } from "../kernel/step.js";
import { type Overlap, type Strategy, WIDEST_GAP } from "../kernel/strategy.js";
import type { Rng } from "../rng.js";
import { spareAll } from "./faults.js";
import { type Candidates, Meeting } from "./meeting.js";
import { Prioritised } from "./prioritised.js";
import { lockstep, pos } from "./rankings.js";

/** How many steps one may be held back across, beyond the length of a run. */
const PATIENCE = 100;
/** Among more ready steps than this, a partner is sought in a random stretch of them. */
const LOOKED_AT = 16;

/** The strategy of a search's nth such run. Of every three, one overlaps steps throughout, and two aim at one pair. */
export function overlapping(rng: Rng, nth: number, candidates: Candidates): Strategy {
  const { length } = candidates.schedule;
  if (candidates.replies.length === 0) return throughout(rng, nth, length);
  const third = Math.floor(nth / 3);
  return nth % 3 === 0 ? throughout(rng, third, length) : new Meeting(rng, nth - third, candidates);
}

/**
 * Most such runs keep one gap throughout, and `nth` takes it through every width in turn. Those that move the actors side
 * by side try it on each pair of like steps at once. The others meet one actor's early steps with another's late ones.
 */
function throughout(rng: Rng, nth: number, length: number): Strategy {
  const isSideBySide = rng.float() < 0.6;
  const width = nth % 5 === 4 ? undefined : (nth - Math.floor(nth / 5)) % (WIDEST_GAP + 1);
  const rate = isSideBySide ? 1 : 0.6;
  const overlaps = (last: Step, ready: readonly Step[]): Overlap | undefined => {
    if (ready.length === 0 || rng.float() >= rate) return undefined;
    const from = rng.below(ready.length);
    for (let at = 0; at < Math.min(ready.length, LOOKED_AT); at++) {
      const step = ready[(from + at) % ready.length]!;
      const isPartner = step.work !== last.work && (!isSideBySide || step.choice.point === last.choice.point);
      // A step that `last` has only just led to is its own next, and no rival.
      if (step.canOverlap && isPartner && !(last.choice.point === "start" && step.task === last.task))
        return { step, gap: width ?? rng.below(4) };
    }
    return undefined;
  };
  return new Prioritised(
    { rng, faults: spareAll },
    isSideBySide ? lockstep(rng) : pos(rng),
    PATIENCE + length,
    overlaps,
  );
}
