/**
 * Judges one mutant. A switch in the survey's copy is only ever a shortcut to a kill: every other answer comes from a
 * fresh copy with the change made in its text. A kill in virtual time stands only if the same run, without the
 * change, fails nothing. One that cannot be run again exactly must be more than luck.
 */
import { randomUUID } from "node:crypto";
import type { ClaimResult, Run } from "#evidence";
import { COMPLETES } from "#oracle";
import { headerOf, type Worker, withLoaded } from "#project";
import { countsOf, type Range } from "#runner";
import { type Control, doubtAboutKill } from "./chance.js";
import { attempt, type AttemptResult } from "./attempt.js";
import type { Check, Failure, MutantOutcome, MutantTask } from "./task.js";
import { discardJob } from "./worker/attempt-job.js";
import type { Variant } from "./worker/overlays.js";

type SoundResult = Exclude<AttemptResult, { doubt: string }>;

/** About what it costs to load a fresh copy. A shortcut that takes longer than that has stopped being one. */
const shortcutMs = ({ scenario }: Check): number => 10 + 4 * scenario.modules.length;

/** By the digest of a baseline's receipt, for each worker: on another machine a scenario may be flaky that is not here. */
const controls = new WeakMap<Worker, Map<string, Control>>();

/** Judges a mutant in a worker of the project at `root`. It writes nothing. */
export async function judgeMutant(root: string, worker: Worker, task: MutantTask): Promise<MutantOutcome> {
  const trial = new MutantTrial(root, worker, task);
  const outcome = (await trial.tryShortcuts()) ?? (await trial.search());
  if (task.everyClaim) await trial.findEveryClaim();
  return { ...outcome, failures: [...trial.failures.values()] };
}

const keyOf = ({ scenario }: Check, claim: string): string => JSON.stringify([scenario.file, scenario.name, claim]);

type Verdict = Omit<MutantOutcome, "failures">;

class MutantTrial {
  readonly failures = new Map<string, Failure>();
  /** The checks that spun or timed out on a shortcut. A second try would only take as long again. */
  readonly #endless = new Map<Check, AttemptResult>();

  constructor(
    private readonly root: string,
    private readonly worker: Worker,
    private readonly task: MutantTask,
  ) {}

  /** Each attempt gets a new copy. In a used one, what runs only once, or fails to load, would not be seen again. */
  #changed(): Variant {
    return { kind: "change", mutation: this.task.mutation, copy: randomUUID() };
  }

  /** Last time's killing run, and then the first runs of each search under a switch. */
  async tryShortcuts(): Promise<Verdict | undefined> {
    for (const check of this.#checksThatCanKill()) {
      const { switchAt, lastKill } = check;
      const survey: Variant = { kind: "survey", survey: this.task.survey };
      const [variant, control] =
        switchAt === undefined ? [this.#changed(), ORIGINAL] : [{ ...survey, active: switchAt }, survey];
      const firstRuns = switchAt === undefined ? undefined : { ...this.#range(check), within: shortcutMs(check) };
      for (const runs of [lastKill, firstRuns].filter((each) => !!each)) {
        const result = await this.#attempt(check, variant, runs);
        if (result.doubt === undefined ? result.claims.some(({ reason }) => reason === "timeout") : result.spun) {
          this.#endless.set(check, result);
          break;
        }
        if (!this.#kills(result)) continue;
        if (result.repeats !== false && (await this.#isCausedByMutant(check, result, control)))
          return this.#killed(check, result, runs === lastKill);
        await this.worker.do(discardJob, undefined);
      }
    }
    return undefined;
  }

  async search(): Promise<Verdict> {
    const { killedBy } = this.task;
    let doubt: string | undefined;
    let reached = false;
    for (const check of this.#checksThatCanKill()) {
      const result = this.#endless.get(check) ?? (await this.#searchChanged(check));
      if (this.#kills(result)) return this.#killed(check, result, false);
      const why = result.doubt ?? this.#doubtIn(result);
      if (why !== undefined) doubt ??= this.task.checks.length > 1 ? `${check.scenario.name}: ${why}` : why;
      if (result.doubt === undefined && result.reached) {
        reached = true;
        this.#note(check, result);
      }
    }
    if (doubt !== undefined) return { status: "inconclusive", message: doubt };
    if (!reached) {
      const isElsewhere = this.#checksThatCanKill().length < this.task.checks.length;
      return {
        status: "not-reached",
        message: isElsewhere ? `no scenario that has the claim "${killedBy}" runs it` : undefined,
      };
    }
    const others = [...new Set([...this.failures.values()].map(({ claim }) => `"${claim}"`))];
    return {
      status: "survived",
      message: others.length > 0 ? `"${killedBy}" held; what failed was ${others.join(", ")}` : undefined,
    };
  }

  async findEveryClaim(): Promise<void> {
    for (const check of this.task.checks.filter((each) => !this.#endless.has(each))) {
      const until = check.scenario.claims.map(([name]) => name);
      const result = await this.#attempt(check, this.#changed(), { ...this.#range(check), until });
      if (result.doubt !== undefined || !result.reached) continue;
      for (const claim of result.failed.filter(({ name }) => !this.failures.has(keyOf(check, name)))) {
        if (check.scenario.time === "virtual" || (await this.#luckIn(check, claim.name)) === undefined)
          this.#note(check, { ...result, failed: [claim] });
      }
    }
  }

  /** What a mutant left in the worker could fail a run, so a doubtful kill and its control each get a new one. */
  async #searchChanged(check: Check): Promise<AttemptResult> {
    const { killedBy } = this.task;
    const range = { ...this.#range(check), until: killedBy === undefined ? undefined : [killedBy] };
    const first = await this.#attempt(check, this.#changed(), range);
    if (!this.#kills(first)) return first;
    if (check.scenario.time === "real") return (await this.#luckIn(check, killedBy)) ?? first;
    if (first.repeats !== false && (await this.#isCausedByMutant(check, first, ORIGINAL))) return first;
    await this.worker.close();
    const second = await this.#attempt(check, this.#changed(), range);
    await this.worker.close();
    if (!this.#kills(second)) return second;
    if (!(await this.#isCausedByMutant(check, second, ORIGINAL)))
      return { doubt: "a claim fails, but with the same input and schedule the unchanged code fails too" };
    return (second.repeats === false ? await this.#luckIn(check, killedBy) : undefined) ?? second;
  }

  /** The doubt, if any, that a failure of this claim, or of any, is the mutant's doing and not luck. */
  async #luckIn(check: Check, claim: string | undefined): Promise<{ doubt: string } | undefined> {
    const { worker } = this;
    const known = controls.get(worker) ?? controls.set(worker, new Map()).get(worker)!;
    const control = known.get(check.baseline) ?? { passes: 1, isFlaky: false };
    known.set(check.baseline, control);
    const range = { ...this.#range(check), until: claim === undefined ? undefined : [claim] };
    const failures = (result: AttemptResult): ClaimResult[] => (result.doubt === undefined ? result.failed : []);
    const doubt = await doubtAboutKill(
      control,
      async () => {
        const result = await attempt(worker, check, ORIGINAL, range);
        return result.doubt === undefined && result.verdict === "PASS";
      },
      async () =>
        failures(await this.#attempt(check, this.#changed(), range)).some(({ name }) => name === (claim ?? name)),
    );
    return doubt === undefined ? undefined : { doubt };
  }

  async #attempt(check: Check, variant: Variant, runs: Range | Run): Promise<AttemptResult> {
    const result = await attempt(this.worker, check, variant, runs);
    // The next live run must not meet the timers and sockets that a mutant left.
    if (check.scenario.time === "real") await this.worker.close();
    return result;
  }

  async #isCausedByMutant(check: Check, result: SoundResult, without: Variant): Promise<boolean> {
    const control = await attempt(this.worker, check, without, this.#killingRun(result));
    return control.doubt === undefined && control.failed.length === 0;
  }

  #range({ runs }: Check): Range {
    return { seed: this.task.seed, strategy: "mix", from: 0, to: runs };
  }

  #checksThatCanKill(): Check[] {
    const { checks, killedBy } = this.task;
    return checks.filter(({ scenario }) => scenario.claims.some(([name]) => name === (killedBy ?? name)));
  }

  #killer({ failed }: SoundResult): ClaimResult | undefined {
    return failed.find(({ name }) => name === (this.task.killedBy ?? name));
  }

  #killingRun(result: SoundResult): Run {
    return result.runs[this.#killer(result)!.run!]!;
  }

  #kills(result: AttemptResult): result is SoundResult & { reached: true } {
    return result.doubt === undefined && result.reached && this.#killer(result) !== undefined;
  }

  #doubtIn({ claims, failed, reached }: SoundResult): string | undefined {
    if (failed[0] && !reached) return `"${failed[0].name}" failed, though the changed code never ran`;
    const matters = (name: string): boolean => name === COMPLETES || name === (this.task.killedBy ?? name);
    const doubtful = claims.filter(({ name, verdict }) => verdict === "INCONCLUSIVE" && matters(name));
    const claim = doubtful.find(({ name }) => name === COMPLETES) ?? doubtful[0];
    return claim && `"${claim.name}" is INCONCLUSIVE (${claim.reason}): ${claim.message}`;
  }

  #note(check: Check, { failed }: SoundResult): void {
    const { file, name: scenario } = check.scenario;
    for (const { name: claim } of failed) this.failures.set(keyOf(check, claim), { file, scenario, claim });
  }

  #killed(check: Check, result: SoundResult, isLastKill: boolean): Verdict {
    const { mutation, seed } = this.task;
    const { verdict, claims, runs, findings, repeats } = result;
    const parents = [{ relation: "mutant-of" as const, digest: check.baseline }];
    const header = withLoaded(this.root, headerOf(this.root, { ...check.scenario, mutation }, seed, parents), [
      ...(findings.modules ?? []),
      mutation.file,
    ]);
    const notes = isLastKill ? ["This is the input and schedule that killed the mutant last time."] : findings.notes;
    this.#note(check, result);
    return { status: "killed", kill: { ...header, verdict, claims, runs, counts: countsOf(findings), repeats, notes } };
  }
}

const ORIGINAL: Variant = { kind: "original" };
