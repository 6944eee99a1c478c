/** The runs of one test: in plain order, in a search, or under a receipt's schedules. */
import { performance } from "node:perf_hooks";
import { stripVTControlCharacters, types } from "node:util";
import { isBadInput, type Receipt, type Run } from "#evidence";
import { COMPLETES, completes, conclude } from "#oracle";
import {
  type Account,
  countsOf,
  type Findings,
  type Host,
  replay,
  type Scenario,
  scenario,
  search,
  searchWhole,
  Session,
  stagesIn,
  type Trial,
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
}

export interface Outcome {
  account: Account;
  milliseconds: number;
}

/** Runs that refining a failure may make however late it is. The first shows whether it repeats. */
const LEAST_REFINING_RUNS = 2;
/** Where a replayed schedule no longer fits, this many near it are tried. */
const NEARBY_RUNS = 100;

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

export class TestSession extends Session {
  /** What the test threw, for each run in which it did. A record holds only a copy. */
  readonly thrown = new WeakMap<Run, { error: unknown }>();
  /** Hears of each run as it starts. */
  onRun: ((runs: number) => void) | undefined;
  readonly #scenario: Scenario;
  #threw: { error: unknown } | undefined;
  #runs = 0;
  #stop = { afterRuns: Infinity, at: Infinity };

  constructor(host: Host, { name, body, timeout }: Test) {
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
    this.#scenario = { ...scenario({ ...definition, claims: { passes: completes } }), claims };
  }

  override async trial(...args: Parameters<Session["trial"]>): Promise<Trial> {
    this.onRun?.(this.#runs++);
    this.#threw = undefined;
    const trial = await super.trial(...args);
    if (this.#threw) this.thrown.set(trial.run, this.#threw);
    if (this.#runs > this.#stop.afterRuns && now() > this.#stop.at) this.interrupted = true;
    return trial;
  }

  /** One run in the order that Node itself would take. */
  async plain(seed: number): Promise<Outcome> {
    return outcomeOf(await search(this, this.#scenario, { seed, strategy: "mix", from: 0, to: 1 }));
  }

  /** Searches within the budget. A failure is refined until the time `refineUntil`, and `onFailure` hears of it first. */
  async search(
    { seed, strategy, runs, time, shrink }: Budget,
    refineUntil: () => number,
    onFailure?: (found: Account) => void,
  ): Promise<Outcome> {
    const { account, milliseconds } = await searchWhole(stagesIn(this, this.#scenario), this.#scenario, {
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

  async replay({ runs, claims }: Receipt): Promise<Outcome> {
    const failed = claims.filter(({ verdict }) => verdict === "FAIL").map(({ name }) => name);
    // A failure's receipt also keeps some runs that passed. They would only stop a debugger for nothing.
    const { findings, divergence } = await replay(this, this.#scenario, {
      runs: failed.length > 0 ? runs.slice(0, 1) : runs,
      failed,
    });
    const { account, milliseconds } = outcomeOf(findings);
    return { account: { ...account, divergence }, milliseconds };
  }
}

/** What the one claim of a test's account says. */
export const messageIn = ({ claims }: Account): string => claims[0]!.message;
