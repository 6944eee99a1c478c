/** The default strategy: a fixed rotation of plays, in an order that was chosen by measurement (`bench/races`). */
import type { Choice } from "#evidence";
import type { Rng } from "../rng.js";
import { aftermath, evenly, focus, gather, stops, withSecondHold } from "./directed.js";
import { type FaultPlan, spareAll, strikeAt, strikeAtRandom } from "./faults.js";
import type { Ranking } from "./prioritised.js";
import { byCall, lateReads, lateWrites, lockstep, pos, staggered, stretches } from "./rankings.js";
import { type Site, stepOf, type Survey } from "./survey.js";

/** `nth` counts this play's earlier turns in the search. No ranking means a uniform pick. */
type Play = (rng: Rng, survey: Survey, nth: number) => Ranking | undefined;

/** Holds that go through the sites, the likeliest first, before a sweep of all steps takes over. */
const FIRST_HOLDS = 16;

const hold: Play = (rng, survey, nth) => {
  const { holds } = survey;
  const step = nth < FIRST_HOLDS ? stepOf(holds[nth % holds.length]!, rng) : survey.sweep("holds", nth).step;
  return stops(rng, [step], nth < 3 || rng.float() < 0.6);
};

const holdMany =
  (count: number): Play =>
  (rng, survey) => {
    const held: Choice[] = [];
    // Two stops in a row of one actor's are the same as one, unless it overlaps its calls.
    for (let tries = 0; held.length < count; tries++) {
      const next = survey.anyHold(rng);
      if (next.actor !== held.at(-1)?.actor || tries > 4 * count) held.push(next);
    }
    return stops(rng, held, true);
  };

const [holdTwo, holdThree] = [holdMany(2), holdMany(3)];

const holdAgain: Play = (rng, survey) => {
  const held = survey.anyHold(rng);
  return withSecondHold(rng, stops(rng, [held], true), held, (choice) => survey.knows(choice));
};

/** More kinds of step than this are no longer a few. */
const FEW = 12;

const someOf = (sites: Site[], rng: Rng): Site[] =>
  sites.filter(({ weight }) => rng.float() < 1.5 * weight).slice(0, FEW);

const few: Play = (rng, { holds }) =>
  focus(
    rng,
    someOf(holds, rng).map(({ steps }) => steps[0]!),
  );

/** Spreads the calls, or now and then the replies, of all sites or of the more contested ones. */
const even: Play = (rng, { holds }) => {
  const point = rng.float() < 0.8 ? "call" : "reply";
  const sites = holds.filter(({ steps }) => steps[0]!.point === point);
  const least =
    rng.float() < 0.3 ? 0 : rng.float() * 0.3 * sites.reduce((most, { weight }) => Math.max(most, weight), 0);
  const names = new Set(sites.filter(({ weight }) => weight >= least).map(({ steps }) => steps[0]!.name));
  return evenly(
    rng,
    sites.flatMap(({ steps }) => (names.has(steps[0]!.name) ? steps : [])),
  );
};

const all: Play = (rng, survey) => gather(rng, survey.anyHold(rng));
const uniform: Play = () => undefined;

/** The runs of a round, its scout included. */
export const ROUND = 32;

/** The runs of two rounds, after their scouts. The first bets on a few long holds; the second spreads its bets. */
// prettier-ignore
const ROTATION: Play[] = [
  hold, lateReads, hold, holdAgain, hold, holdTwo, even, hold,
  few, lockstep, holdAgain, hold, all, pos, holdThree, uniform,
  hold, holdAgain, holdTwo, even, stretches, hold, holdAgain, holdThree,
  byCall, holdAgain, holdTwo, hold, few, lateWrites, even,

  even, holdAgain, uniform, even, holdTwo, pos, even, holdThree,
  even, holdAgain, few, even, uniform, holdTwo, even, lockstep,
  even, holdAgain, pos, even, holdThree, uniform, even, holdTwo,
  few, even, holdAgain, even, stretches, pos, even,
];

/** The first scout makes the best guess that needs no survey. Later ones vary, to show other paths. */
export const scoutRanking = (rng: Rng, round: number): Ranking => [lateWrites, pos, stretches][round % 3]!(rng);

/**
 * A scenario of this few steps has so few orders that this many rounds have seen most of them. It may have more if an
 * actor only interrupts, since nothing but overlap can show what that one does.
 */
const SMALL = { steps: 12, interrupted: 32, rounds: 8 };

/** If this run is one in which steps overlap: about how many such runs came before it. */
export function overlapTurn({ holds, length, candidates }: Survey, index: number): number | undefined {
  const [round, turn] = [Math.floor(index / ROUND), index % ROUND];
  // With nothing but starts, overlap is all that there is to try.
  if (holds.length === 0) return turn % 4 === 2 ? undefined : index - 1;
  if (round === 0) return turn === 18 || turn === 27 ? (turn - 18) / 9 : undefined;
  // Real I/O never overlaps, which may leave only the starts.
  const every = candidates.replies.length > 0 ? 4 : 16;
  const isMostly =
    every === 4 &&
    length <= (candidates.interruptions.length > 0 ? SMALL.interrupted : SMALL.steps) &&
    round >= SMALL.rounds;
  const turns = Math.floor((index - 24) / every);
  if (isMostly) return index % 4 === 2 ? undefined : index - ((index + 2) >> 2);
  return (turn + round) % every === 0 ? turns : undefined;
}

export interface Plan {
  ranking: Ranking | undefined;
  faults: FaultPlan;
}

/** The plan of a run that is not a scout. Where the scout saw that faults can strike, every other run aims one. */
export function mixedPlan(rng: Rng, survey: Survey, index: number): Plan {
  const round = Math.floor(index / ROUND);
  const turn = (index % ROUND) - 1;
  // A fault may be possible on a path that the scout did not take.
  const faults = turn % 4 === 3 ? strikeAtRandom(rng) : spareAll;
  if (survey.faults.length === 0) return { ranking: rankingAt(rng, survey, round * (ROUND - 1) + turn), faults };
  const half = turn >> 1;
  if (turn % 2 === 1) {
    return {
      ranking: rankingAt(rng, survey, round * (ROUND / 2 - 1) + half),
      faults: half % 2 === 1 ? strikeAtRandom(rng) : spareAll,
    };
  }
  const site = survey.faults[half % survey.faults.length]!;
  const { step, fault } =
    round % 2 === 0
      ? { step: stepOf(site, rng), fault: site.fault }
      : survey.sweep("faults", Math.floor(round / 2) * (ROUND / 2) + half);
  const ranking = rng.float() < 0.6 ? aftermath(rng, step) : rankingAt(rng, survey, rng.below(ROTATION.length));
  return { ranking, faults: strikeAt(rng, step, fault!) };
}

const countOf = (play: Play, plays: Play[]): number => plays.filter((each) => each === play).length;
const TURNS = ROTATION.map((play, at) => ({
  play,
  before: countOf(play, ROTATION.slice(0, at)),
  inAll: countOf(play, ROTATION),
}));

function rankingAt(rng: Rng, survey: Survey, position: number): Ranking | undefined {
  // Most plays tell actors apart, and repeat each other where there is only one.
  if (survey.hasOneActor && position % 2 === 1) return staggered(rng, survey.length, survey.strands);
  const { play, before, inAll } = TURNS[position % TURNS.length]!;
  return survey.holds.length === 0 ? pos(rng) : play(rng, survey, Math.floor(position / TURNS.length) * inAll + before);
}
