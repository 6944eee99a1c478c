/**
 * Judges one mutant. A switch in the survey's copy is only ever a shortcut to a kill: every other answer comes from a
 * fresh copy with the change made in its text. A kill in virtual time stands only if the same run, without the
 * change, fails nothing.
 */
import { randomUUID } from "node:crypto";
import type { ClaimResult, Run } from "#evidence";
import { COMPLETES } from "#oracle";
import { headerOf, type Worker, withLoaded } from "#project";
import { countsOf, type Range } from "#runner";
import { hear, type Hearing } from "./hearing.js";
import type { Check, Failure, MutantOutcome, MutantTask } from "./task.js";
import { discardJob } from "./worker/attempt-job.js";
import type { Variant } from "./worker/overlays.js";

type Heard = Exclude<Hearing, { doubt: string }>;

/** About what it costs to load a fresh copy. A shortcut that takes longer than that has stopped being one. */
const shortcutMs = ({ scenario }: Check): number => 10 + 4 * scenario.modules.length;

/** Judges a mutant in a worker of the project at `root`. It writes nothing. */
export async function judgeMutant(root: string, worker: Worker, task: MutantTask): Promise<MutantOutcome> {
  const trial = new MutantTrial(root, worker, task);
  const outcome = (await trial.tryShortcuts()) ?? (await trial.search());
  if (task.everyClaim) await trial.findEveryClaim();
  return { ...outcome, failures: [...trial.failures.values()] };
}

type Verdict = Omit<MutantOutcome, "failures">;

class MutantTrial {
  readonly failures = new Map<string, Failure>();
  /** The checks that spun or timed out on a shortcut. A second try would only take as long again. */
  readonly #endless = new Map<Check, Hearing>();

  constructor(
    private readonly root: string,
    private readonly worker: Worker,
    private readonly task: MutantTask,
  ) {}

  /** Each hearing gets a new copy. In a used one, what runs only once, or fails to load, would not be seen again. */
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
        const hearing = await this.#hear(check, variant, runs);
        if (hearing.doubt === undefined ? hearing.claims.some(({ reason }) => reason === "timeout") : hearing.spun) {
          this.#endless.set(check, hearing);
          break;
        }
        if (!this.#kills(hearing)) continue;
        if (hearing.repeats !== false && (await this.#isMutantsDoing(check, hearing, control)))
          return this.#killed(check, hearing, runs === lastKill);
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
      const hearing = this.#endless.get(check) ?? (await this.#searchChanged(check));
      if (this.#kills(hearing)) return this.#killed(check, hearing, false);
      const why = hearing.doubt ?? this.#doubtIn(hearing);
      if (why !== undefined) doubt ??= this.task.checks.length > 1 ? `${check.scenario.name}: ${why}` : why;
      if (hearing.doubt === undefined && hearing.reached) {
        reached = true;
        this.#note(check, hearing);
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
      const hearing = await this.#hear(check, this.#changed(), { ...this.#range(check), until });
      if (hearing.doubt === undefined && hearing.reached) this.#note(check, hearing);
    }
  }

  /** What a mutant left in the worker could fail a run, so a doubtful kill and its control each get a new one. */
  async #searchChanged(check: Check): Promise<Hearing> {
    const { killedBy } = this.task;
    const range = { ...this.#range(check), until: killedBy === undefined ? undefined : [killedBy] };
    const first = await this.#hear(check, this.#changed(), range);
    if (!this.#kills(first)) return first;
    if (first.repeats !== false && (await this.#isMutantsDoing(check, first, ORIGINAL))) return first;
    await this.worker.close();
    const second = await this.#hear(check, this.#changed(), range);
    await this.worker.close();
    if (!this.#kills(second) || (await this.#isMutantsDoing(check, second, ORIGINAL))) return second;
    return { doubt: "a claim fails, but with the same input and schedule the unchanged code fails too" };
  }

  async #hear(check: Check, variant: Variant, runs: Range | Run): Promise<Hearing> {
    const hearing = await hear(this.worker, check, variant, runs);
    // A live run cannot be checked by a second one, so the next must not meet the timers and sockets that it left.
    if (check.scenario.time === "real") await this.worker.close();
    return hearing;
  }

  async #isMutantsDoing(check: Check, hearing: Heard, without: Variant): Promise<boolean> {
    if (check.scenario.time === "real") return true;
    const control = await hear(this.worker, check, without, this.#killingRun(hearing));
    return control.doubt === undefined && control.failed.length === 0;
  }

  #range({ runs }: Check): Range {
    return { seed: this.task.seed, strategy: "mix", from: 0, to: runs };
  }

  #checksThatCanKill(): Check[] {
    const { checks, killedBy } = this.task;
    return checks.filter(({ scenario }) => scenario.claims.some(([name]) => name === (killedBy ?? name)));
  }

  #killer({ failed }: Heard): ClaimResult | undefined {
    return failed.find(({ name }) => name === (this.task.killedBy ?? name));
  }

  #killingRun(hearing: Heard): Run {
    return hearing.runs[this.#killer(hearing)!.run!]!;
  }

  #kills(hearing: Hearing): hearing is Heard & { reached: true } {
    return hearing.doubt === undefined && hearing.reached && this.#killer(hearing) !== undefined;
  }

  #doubtIn({ claims, failed, reached }: Heard): string | undefined {
    if (failed[0] && !reached) return `"${failed[0].name}" failed, though the changed code never ran`;
    const matters = (name: string): boolean => name === COMPLETES || name === (this.task.killedBy ?? name);
    const doubtful = claims.filter(({ name, verdict }) => verdict === "INCONCLUSIVE" && matters(name));
    const claim = doubtful.find(({ name }) => name === COMPLETES) ?? doubtful[0];
    return claim && `"${claim.name}" is INCONCLUSIVE (${claim.reason}): ${claim.message}`;
  }

  #note({ scenario: { file, name: scenario } }: Check, { failed }: Heard): void {
    for (const { name: claim } of failed)
      this.failures.set(JSON.stringify([file, scenario, claim]), { file, scenario, claim });
  }

  #killed(check: Check, hearing: Heard, isLastKill: boolean): Verdict {
    const { mutation, seed } = this.task;
    const { verdict, claims, runs, findings, repeats } = hearing;
    const parents = [{ relation: "mutant-of" as const, digest: check.baseline }];
    const header = withLoaded(this.root, headerOf(this.root, { ...check.scenario, mutation }, seed, parents), [
      ...(findings.modules ?? []),
      mutation.file,
    ]);
    const notes = isLastKill ? ["This is the input and schedule that killed the mutant last time."] : findings.notes;
    this.#note(check, hearing);
    return { status: "killed", kill: { ...header, verdict, claims, runs, counts: countsOf(findings), repeats, notes } };
  }
}

const ORIGINAL: Variant = { kind: "original" };
