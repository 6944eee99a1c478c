/** The runs of one test: in plain order, in a search, or under a receipt's schedules. */
import { randomInt } from "node:crypto";
import { performance } from "node:perf_hooks";
import { stripVTControlCharacters, types } from "node:util";
import { isBadInput, type Receipt, type Run } from "#evidence";
import { COMPLETES, completes, conclude } from "#oracle";
import {
  type Account,
  addTrial,
  countsOf,
  type Findings,
  type Host,
  IO_FAULTS,
  newFindings,
  Plain,
  type Refinement,
  refine,
  replay,
  type Scenario,
  scenario,
  search,
  searchWhole,
  Session,
  type Stages,
  type Trial,
  userFrame,
  type World,
} from "#runner";
import type { Budget } from "./channel.js";

/** Taken now, since a test may mock it. Outside a run it is real. */
export const now = performance.now.bind(performance);

export interface Test {
  name: string;
  body(world: World): unknown;
  /** Wall time for one run, in milliseconds. */
  timeout: number;
  /** One piece of I/O in each run may take up to this many milliseconds. */
  delay?: number | undefined;
}

export interface Outcome {
  account: Account;
  milliseconds: number;
}

/** Runs that refining a failure may make however late it is. The first shows whether it repeats. */
const LEAST_REFINING_RUNS = 2;
/** Where a replayed schedule no longer fits, this many near it are tried. */
const NEARBY_RUNS = 100;

const DELAYS = Object.fromEntries(Object.keys(IO_FAULTS).map((kind) => [kind, ["delay"] as const]));

/** When the last run of any test began. No two may begin in one millisecond. */
let lastStart = 0;

const outcomeOf = (findings: Findings): Outcome => ({
  account: { ...conclude(findings.tally), counts: countsOf(findings), notes: findings.notes },
  milliseconds: findings.milliseconds,
});

/** An error of this realm, without the colours that jest puts in messages. */
function recordable(error: unknown): unknown {
  if (!types.isNativeError(error) || isBadInput(error)) return error;
  const { name, message, stack } = error;
  return Object.assign(new Error(stripVTControlCharacters(String(message)), { cause: error }), { name, stack });
}

/** Tells one failure from another: the test's line, and the first word, such as `ENOENT:`. The rest may hold a random name. */
function placeOf(thrown: { error: unknown } | undefined): string {
  const { stack, message } = Object(thrown?.error) as Partial<Error>;
  return JSON.stringify([userFrame(String(stack)), String(message).split(" ", 1)]);
}

export class TestSession extends Session {
  /** What the test threw, for each run in which it did. A record holds only a copy. */
  readonly thrown = new WeakMap<Run, { error: unknown }>();
  /** Hears of each run as it starts. */
  onRun: ((runs: number) => void) | undefined;
  readonly #scenario: Scenario;
  #threw: { error: unknown } | undefined;
  #runs = 0;
  /** Runs follow a record, and take its random numbers. Others take new ones, whatever the seed. */
  #isRepeating = false;
  #stop = { afterRuns: Infinity, at: Infinity };

  constructor(host: Host, { name, body, timeout, delay }: Test) {
    super(host);
    const claims = { [COMPLETES]: completes };
    const test = async ({ system }: { system: World }): Promise<void> => {
      try {
        await body(system);
      } catch (error) {
        this.#threw = { error };
        throw recordable(error);
      }
    };
    const definition = { name, setup: (world: World) => world, actors: { test }, runs: NEARBY_RUNS, timeout };
    const faults = delay ? { faults: DELAYS, maxDelay: delay } : {};
    this.#scenario = { ...scenario({ ...definition, ...faults, claims: { passes: completes } }), claims };
  }

  /**
   * Each run starts at a present of its own, even one that is made again. Tests name their folders and rows by
   * `Date.now()` and `Math.random()`, and share them with hooks that ran in real time.
   */
  override async trial(...[given, plan]: Parameters<Session["trial"]>): Promise<Trial> {
    if (now() - lastStart < 1) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    this.onRun?.(this.#runs++);
    this.#threw = undefined;
    if (!this.#isRepeating) plan.strategy.random = () => randomInt(2 ** 32) / 2 ** 32;
    // A scenario that has not run yet takes the present.
    const making = super.trial({ ...given }, { ...plan, origin: { ...plan.origin, epoch: undefined } });
    lastStart = now();
    const trial = await making;
    // `delay` does not ask that a test do every kind of I/O.
    trial.run.controls = trial.run.controls.filter(([name]) => !Object.hasOwn(DELAYS, name));
    if (this.#threw) this.thrown.set(trial.run, this.#threw);
    if (this.#runs > this.#stop.afterRuns && now() > this.#stop.at) this.interrupted = true;
    return trial;
  }

  /** One run in the order that Node itself would take. */
  async plain(seed: number): Promise<Outcome> {
    const plan = { origin: { seed, index: 0, shrinks: [] }, input: undefined, recordedInput: undefined, sources: true };
    const trial = await this.trial(this.#scenario, { ...plan, strategy: new Plain() });
    return outcomeOf(addTrial(newFindings([COMPLETES], "virtual"), trial));
  }

  /** Searches within the budget. A failure is refined until the time `refineUntil`, and `onFailure` hears of it first. */
  async search(
    { seed, strategy, runs, time, shrink }: Budget,
    refineUntil: () => number,
    onFailure?: (found: Account) => void,
  ): Promise<Outcome> {
    // No passing run is made again: tests seldom repeat to the letter, and would meet their own random names.
    const stages: Stages = {
      search: (range) => search(this, this.#scenario, range),
      refine: (failure, shrinks) => this.#refine(failure, shrinks),
    };
    const { account, milliseconds } = await searchWhole(stages, this.#scenario, {
      seed,
      strategy,
      from: 0,
      to: runs,
      within: time,
      shrink,
      onFailure: (found) => {
        this.#stop = { afterRuns: this.#runs + LEAST_REFINING_RUNS, at: refineUntil() };
        onFailure?.(found);
      },
    });
    this.#stop = { afterRuns: Infinity, at: Infinity };
    this.interrupted = false;
    return { account, milliseconds };
  }

  /** A test that throws may skip its own clean-up. Later runs then fail for that, and must not stand for the first. */
  async #refine(failure: { claim: string; run: Run }, shrink: boolean): Promise<Refinement> {
    const refined = await this.#repeating(() => refine(this, this.#scenario, failure, shrink));
    const { confirmed, shrunk, differs, notes } = refined;
    const isSame = ({ run }: Trial): boolean => placeOf(this.thrown.get(run)) === placeOf(this.thrown.get(failure.run));
    if (!confirmed) return refined;
    if (!isSame(confirmed)) return { notes: ["Run again, it failed in another way, so it was not shrunk."] };
    if (shrunk && !isSame(shrunk)) return { repeats: true, confirmed, notes: [] };
    // It fails all the same, so what differs is only such as the name of a temporary folder.
    return { ...refined, notes: notes.slice(differs ? 1 : 0) };
  }

  async replay({ runs, claims }: Receipt): Promise<Outcome> {
    const failed = claims.filter(({ verdict }) => verdict === "FAIL").map(({ name }) => name);
    // A failure's receipt also keeps some runs that passed. They would only stop a debugger for nothing.
    const { findings, divergence } = await this.#repeating(() =>
      replay(this, this.#scenario, { runs: failed.length > 0 ? runs.slice(0, 1) : runs, failed }),
    );
    const { account, milliseconds } = outcomeOf(findings);
    return { account: { ...account, divergence }, milliseconds };
  }

  #repeating<T>(work: () => Promise<T>): Promise<T> {
    this.#isRepeating = true;
    return work().finally(() => (this.#isRepeating = false));
  }
}

/** What the one claim of a test's account says. */
export const messageIn = ({ claims }: Account): string => claims[0]!.message;
