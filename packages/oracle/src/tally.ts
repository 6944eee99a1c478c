/** Folds the judgements of many runs into verdicts, and keeps just the runs that those verdicts rest on. */
import { type Cause, type ClaimResult, type Run, type Verdict, worst } from "#evidence";
import { type Claims, doubt, type RunJudgement } from "./claim.js";
import { COMPLETES } from "./completes.js";
import { judgeRun } from "./judge.js";

interface Witness {
  judgement: RunJudgement;
  run: Run;
}

interface Judged {
  run: Run;
  judgements: readonly RunJudgement[];
}

/** A `Cause`, with its runs in the place of their positions. */
export interface Explanation extends Omit<Cause, "passing"> {
  failing: Run;
  passing: Judged & Pick<Cause, "race">;
}

interface Standing {
  name: string;
  passes: number;
  failure?: Witness;
  /** Why it failed in that run. */
  explanation?: Explanation;
  pass?: Witness;
  /** The first run for each reason. */
  doubts: Witness[];
  /** Each field that its test read, with the first run that had it and the first that used it and had not. */
  fields: { path: string; found?: Run | undefined; missed?: Witness | undefined }[];
}

/** Plain data, so that it can cross processes. Earlier runs win ties, so add and merge in the search's order. */
export interface Tally {
  runs: number;
  claims: Standing[];
  /** Each control, with the first run that declared it and the first that reached it. */
  controls: { name: string; declared: Run; reached?: Run }[];
  /** The claim that is known to fail. */
  expectFail?: string | undefined;
  /** The earliest run that failed any other. */
  failed?: Run;
  /** The first few runs, or all of them. */
  sample: Run[];
  keepAll: boolean;
}

export interface Conclusion {
  verdict: Verdict;
  claims: ClaimResult[];
  /** The kept runs. The first is the failure, if there is one, and else the first run. */
  runs: Run[];
}

export type Explained = Pick<ClaimResult, "run" | "cause">;

const SAMPLE_RUNS = 3;

export function newTally(names: readonly string[], keepAll = false, expectFail?: string): Tally {
  const claims = names.map((name) => ({ name, passes: 0, doubts: [], fields: [] }));
  return { runs: 0, claims, controls: [], expectFail, sample: [], keepAll };
}

/** Counts a run, given its judgements in the order of the tally's claims. */
export function addRun(tally: Tally, run: Run, judgements: readonly RunJudgement[]): void {
  tally.runs++;
  sample(tally, run);
  for (const { 0: name, 1: reached } of run.controls) addControl(tally, name, run, reached ? run : undefined);
  tally.claims.forEach((standing, at) => {
    const judgement = judgements[at]!;
    if (judgement.verdict === "PASS") {
      standing.passes++;
      standing.pass ??= { judgement, run };
      addFields(standing, judgement, run);
    } else if (judgement.verdict === "FAIL") {
      standing.failure ??= { judgement, run };
      if (standing.name !== tally.expectFail) tally.failed ??= run;
    } else addDoubt(standing, { judgement, run });
  });
}

/** Adds a tally of later runs of the same claims. */
export function mergeTally(tally: Tally, later: Tally): void {
  tally.runs += later.runs;
  if (later.failed) tally.failed ??= later.failed;
  for (const run of later.sample) sample(tally, run);
  for (const { name, declared, reached } of later.controls) addControl(tally, name, declared, reached);
  tally.claims.forEach((standing, at) => {
    const { passes, failure, pass, doubts, fields } = later.claims[at]!;
    standing.passes += passes;
    standing.failure ??= failure;
    standing.pass ??= pass;
    for (const witness of doubts) addDoubt(standing, witness);
    for (const { path, found, missed } of fields) addField(standing, path, found, missed);
  });
}

/** The earliest run that failed a claim, with the first claim that it failed. A known failure comes last. */
export function failureOf(tally: Tally): { claim: string; run: Run } | undefined {
  const failed = tally.claims.filter(({ failure }) => failure);
  const standing =
    failed.find(({ name, failure }) => name !== tally.expectFail && failure!.run === tally.failed) ?? failed[0];
  return standing && { claim: standing.name, run: standing.failure!.run };
}

/** Puts a better account of the failure, such as a shrunk one, in the place of `old`. The counts stay. */
export function replaceFailure(tally: Tally, old: Run, run: Run, judgements: readonly RunJudgement[]): void {
  if (judgements.some(({ verdict }) => verdict === "FAIL")) tally.failed = run;
  tally.sample = [run, ...tally.sample.filter((each) => each !== old)];
  for (const [name, reached] of run.controls) addControl(tally, name, run, reached ? run : undefined);
  tally.claims.forEach((standing, at) => {
    const witness = { judgement: judgements[at]!, run };
    if (witness.judgement.verdict === "FAIL") standing.failure = witness;
    else if (witness.judgement.verdict === "INCONCLUSIVE") addDoubt(standing, witness);
    else {
      if (!standing.pass || standing.pass.run === old) standing.pass = witness;
      standing.passes ||= 1;
      addFields(standing, witness.judgement, run);
    }
  });
}

/** Gives a cause to each claim that fails in its one run and holds in its other. That run is kept, and not counted. */
export function explainFailure(tally: Tally, explanation: Explanation): void {
  const { run, judgements } = explanation.passing;
  for (const [name, reached] of run.controls) addControl(tally, name, run, reached ? run : undefined);
  tally.claims.forEach((standing, at) => {
    const witness = { judgement: judgements[at]!, run };
    if (witness.judgement.verdict === "INCONCLUSIVE") addDoubt(standing, witness);
    if (witness.judgement.verdict !== "PASS") return;
    if (standing.failure)
      standing.explanation ??= standing.failure.run === explanation.failing ? explanation : undefined;
    else [standing.pass, standing.passes] = [standing.pass ?? witness, standing.passes || 1];
  });
}

/** What `keepCauses` needs of a receipt's claims. */
export const causesOf = (claims: readonly ClaimResult[]): Explained[] =>
  claims.flatMap(({ run, cause }) => (cause ? { run, cause } : []));

/** Keeps the causes of an earlier receipt that still hold. `today` gives each of its runs, if that is unchanged. */
export function keepCauses(
  tally: Tally,
  earlier: readonly Explained[],
  today: (run: number) => Judged | undefined,
): void {
  for (const { run = -1, cause } of earlier) {
    const [failing, passing] = cause ? [today(run), today(cause.passing.run)] : [];
    if (failing && passing)
      explainFailure(tally, { ...cause, failing: failing.run, passing: { ...passing, race: cause!.passing.race } });
  }
}

/** The verdicts. Judging the kept runs alone gives the same ones. */
export function conclude(tally: Tally): Conclusion {
  const failures = tally.claims.flatMap(({ failure }) => (failure ? [failure.run] : []));
  const witnesses = tally.claims.flatMap(({ pass, doubts }) => [pass, ...doubts].map((witness) => witness?.run));
  const reaching = tally.controls.map(({ declared, reached }) => reached ?? declared);
  const passing = tally.claims.map((standing) => explanationOf(standing)?.passing.run);
  const reading = tally.claims.flatMap(({ fields }) => fields.map(({ found, missed }) => found ?? missed!.run));
  const lead = failureOf(tally)?.run;
  const runs = [
    ...new Set([lead, ...tally.sample, ...failures, ...witnesses, ...reaching, ...reading, ...passing]),
  ].filter((run) => !!run);

  const claims = tally.claims.map((standing): ClaimResult => {
    const witness = decide(standing, tally);
    const {
      neutral: _neutral,
      fields: _fields,
      ...judgement
    } = witness?.judgement ?? doubt("no-evidence", "no run was made");
    const result = {
      name: standing.name,
      ...judgement,
      run: witness && runs.indexOf(witness.run),
      evidence: standing.passes,
    };
    const explanation = explanationOf(standing);
    if (!explanation) return result;
    const { race, steps, fault, passing } = explanation;
    return {
      ...result,
      cause: { race, steps, fault, passing: { run: runs.indexOf(passing.run), race: passing.race } },
    };
  });
  return { verdict: worst(claims.map(({ verdict }) => verdict)), claims, runs };
}

/** Judges runs that are all at hand. It keeps them all, and the causes that they had `earlier`. */
export function judgeRuns(claims: Claims, runs: readonly Run[], earlier: readonly Explained[] = []): Conclusion {
  const tally = newTally(Object.keys(claims), true);
  for (const run of runs) addRun(tally, run, judgeRun(claims, run));
  keepCauses(tally, earlier, (at) => runs[at] && { run: runs[at], judgements: judgeRun(claims, runs[at]) });
  return conclude(tally);
}

const explanationOf = ({ failure, explanation }: Standing): Explanation | undefined =>
  explanation?.failing === failure?.run ? explanation : undefined;

function decide({ name, failure, pass, doubts, fields }: Standing, { controls }: Tally): Witness | undefined {
  const firm =
    failure ?? doubts.find(({ judgement }) => !judgement.neutral) ?? fields.find(({ found }) => !found)?.missed;
  if (firm) return firm;
  const missed = name === COMPLETES ? controls.find(({ reached }) => !reached) : undefined;
  if (!missed) return pass ?? doubts.find(({ judgement }) => judgement.reason !== "no-evidence") ?? doubts[0];
  const message = `no actor's call reached the control "${missed.name}": the code under test went around it`;
  return { judgement: doubt("not-reached", message), run: missed.declared };
}

function sample(tally: Tally, run: Run): void {
  if (tally.keepAll || tally.sample.length < SAMPLE_RUNS) tally.sample.push(run);
}

function addDoubt({ doubts }: Standing, witness: Witness): void {
  const { reason, neutral } = witness.judgement;
  if (!doubts.some(({ judgement }) => judgement.reason === reason && !judgement.neutral === !neutral))
    doubts.push(witness);
}

function addFields(standing: Standing, { fields }: RunJudgement, run: Run): void {
  if (!fields) return;
  for (const path of fields.found) addField(standing, path, run, undefined);
  for (const { path, spelt, id } of fields.missing) {
    const message = `the test uses ${spelt} as a number or a text, and no match has that field`;
    addField(standing, path, undefined, { judgement: doubt("missing-field", message, [id]), run });
  }
}

function addField({ fields }: Standing, path: string, found: Run | undefined, missed: Witness | undefined): void {
  const known = fields.find((field) => field.path === path);
  if (known) known.found ??= found;
  else fields.push({ path, found, missed });
}

function addControl({ controls }: Tally, name: string, declared: Run, reached: Run | undefined): void {
  const known = controls.find((control) => control.name === name);
  if (known) known.reached ??= reached;
  else controls.push({ name, declared, reached });
}
