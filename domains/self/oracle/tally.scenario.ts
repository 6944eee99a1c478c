import type { Run, Verdict } from "inquest";
import { type Case, table } from "../table.js";
import { run, values, xs } from "./runs.js";
import { addRun, always, conclude, doubt, fail, failureOf, judgeRuns, mergeTally, newTally } from "./subject.js";
import { causesOf, explainFailure, keepCauses } from "./subject.js";
import { noEvidence, pass, replaceFailure, type RunJudgement, type Tally, worst } from "./subject.js";

const JUDGEMENTS: Record<string, () => RunJudgement> = {
  P: () => pass("", []),
  F: () => fail("failed", "", []),
  G: () => doubt("gap", ""),
  E: () => noEvidence(""),
  /** No evidence, where each run needs its own. */
  N: () => doubt("no-evidence", ""),
  W: () => ({ ...doubt("no-witness", ""), neutral: true }),
  /** Passes that used a field: one missed it, one had it, and one missed another. */
  M: () => pass("", [], { found: [], missing: [{ path: "*", spelt: "x", id: 7 }] }),
  H: () => pass("", [], { found: ["*"], missing: [] }),
  O: () => pass("", [], { found: [], missing: [{ path: "y", spelt: "y", id: 7 }] }),
};
const NAMES = ["completes", "other"];

/** A run is a letter for each claim, and then its controls, in capitals if they were reached: `PF`, or `PP/a/B`. */
function trial(text: string, index: number): [Run, RunJudgement[]] {
  const [letters, ...names] = text.split("/");
  const controls = names.map((name): [string, boolean] => [name.toLowerCase(), name < "a"]);
  return [
    run([], { origin: { seed: 0, index, shrinks: [] }, controls }),
    [...letters!].map((letter) => JUDGEMENTS[letter]!()),
  ];
}

function tallyOf(runs: string[], from = 0, expectFail?: string): Tally {
  const tally = newTally(NAMES, undefined, expectFail);
  runs.forEach((text, at) => addRun(tally, ...trial(text, from + at)));
  return tally;
}

/** The verdict; each claim's reason, witness and passes; the count of runs, those kept, and the first failure. */
function summary(tally: Tally): string {
  const { verdict, claims, runs } = conclude(tally);
  const each = claims.map(
    ({ name, reason, run: at, evidence, cause }) =>
      `${name[0]}=${reason}@${runs[at!]?.origin.index}x${evidence}${cause ? JSON.stringify(cause) : ""}`,
  );
  const failure = failureOf(tally);
  const first = failure ? ` ${failure.claim}@${failure.run.origin.index}` : "";
  return `${verdict} ${each.join(" ")} ${tally.runs}[${runs.map(({ origin }) => origin.index).join()}]${first}: ${claims[0]!.message}`;
}

const SEARCHES: Record<string, string> = {
  "PP PP PP PP PP": "PASS c=holds@0x5 o=holds@0x5 5[0,1,2]",
  "PE PE PE PP PP": "PASS c=holds@0x5 o=holds@3x2 5[0,1,2,3]",
  "PP PP PP PE PE PW": "PASS c=holds@0x6 o=holds@0x3 6[0,1,2,3,5]",
  "PE PE": "INCONCLUSIVE c=holds@0x2 o=no-evidence@0x0 2[0,1]",
  "PE PW": "INCONCLUSIVE c=holds@0x2 o=no-witness@1x0 2[0,1]",
  "PP PE PP PN": "INCONCLUSIVE c=holds@0x4 o=no-evidence@3x2 4[0,1,2,3]",
  "PP PP PP PG PG": "INCONCLUSIVE c=holds@0x5 o=gap@3x3 5[0,1,2,3]",
  "PG PP PP PF FF": "FAIL c=failed@4x4 o=failed@3x2 5[3,0,1,2,4] other@3",
  "PP/a PP PP PP/A PP/A": "PASS c=holds@0x5 o=holds@0x5 5[0,1,2,3]",
  "PP/A PP PP PP/b PP/b": `INCONCLUSIVE c=not-reached@3x5 o=holds@0x5 5[0,1,2,3]: no actor's call reached the control "b": the code under test went around it`,
  "PP PP PP MP MP":
    "INCONCLUSIVE c=missing-field@3x5 o=holds@0x5 5[0,1,2,3]: the test uses x as a number or a text, and no match has that field",
  "PP PP PP PM PH PH": "PASS c=holds@0x6 o=holds@0x6 6[0,1,2,4]",
  "PH PM": "PASS c=holds@0x2 o=holds@0x2 2[0,1]",
  "PH PO": "INCONCLUSIVE c=holds@0x2 o=missing-field@1x2 2[0,1]",
  "PM PG": "INCONCLUSIVE c=holds@0x2 o=gap@1x1 2[0,1]",
  "FP/a": "FAIL c=failed@0x0 o=holds@0x1 1[0] completes@0",
  "": "INCONCLUSIVE c=no-evidence@undefinedx0 o=no-evidence@undefinedx0 0[]: no run was made",
};

function merged(runs: string[], at: number): string {
  const tally = tallyOf(runs.slice(0, at));
  mergeTally(tally, tallyOf(runs.slice(at), at));
  return summary(tally);
}

/** The last run gives way to run 9. */
function replaced(search: string, better: string, expectFail?: string): string {
  const tally = tallyOf(search.split(" "), 0, expectFail);
  replaceFailure(tally, tally.failed!, ...trial(better, 9));
  return summary(tally);
}

const CAUSE = '{"race":[1,2],"fault":3,"passing":{"run":1,"race":[2,1]}}';

/** Run 9 is offered as the passing twin of each of the `failing` runs. */
function explained(search: string, twin: string, failing = [0]): Tally {
  const tally = tallyOf(search.split(" "));
  const [passing, judgements] = trial(twin, 9);
  for (const at of failing)
    explainFailure(tally, {
      race: [1, 2],
      fault: 3,
      failing: tally.sample[at]!,
      passing: { run: passing, judgements, race: [2, 1] },
    });
  return tally;
}

function explainedThenReplaced(): string {
  const tally = explained("PF", "PP");
  replaceFailure(tally, tally.failed!, ...trial("PF", 8));
  return summary(tally);
}

/** The cause of a failing run and its twin, when only these of the two are unchanged. */
function kept(...unchanged: number[]): string {
  const today = ["PF", "PP"].map(trial).map(([each, judgements]) => ({ run: each, judgements }));
  const tally = newTally(NAMES);
  for (const each of today) addRun(tally, each.run, each.judgements);
  keepCauses(tally, causesOf(conclude(explained("PF", "PP")).claims), (at) =>
    unchanged.includes(at) ? today[at] : undefined,
  );
  return String(JSON.stringify(conclude(tally).claims[1]!.cause));
}

/** The same through `judgeRuns`, where an earlier result may name no run, or one that is gone. */
function rejudged(failing: number | undefined): string {
  const runs = [1, 2].map((x) => run(values(x)));
  const earlier = [{}, { run: failing, cause: JSON.parse(CAUSE.replace('"run":1', '"run":0')) }];
  const { claims } = judgeRuns({ one: always(xs(), (o) => o.value === 1) }, runs, earlier);
  return String(JSON.stringify(claims[0]!.cause));
}

const knowing = (search: string): string => summary(tallyOf(runsOf(search), 0, "completes"));

const runsOf = (search: string): string[] => search.split(" ").filter(Boolean);

export default table("many runs", {
  "FAIL outranks doubt, which outranks PASS": Object.entries({
    "": "INCONCLUSIVE",
    "PASS PASS": "PASS",
    INCONCLUSIVE: "INCONCLUSIVE",
    "PASS INCONCLUSIVE": "INCONCLUSIVE",
    "PASS INCONCLUSIVE FAIL": "FAIL",
  }).map(([all, expected]): Case => [all, expected, () => worst(runsOf(all) as Verdict[])]),

  "a search's verdicts follow from its runs": [
    ...Object.entries(SEARCHES).map(([search, expected]): Case => [
      search,
      expected,
      () => summary(tallyOf(runsOf(search))),
    ]),
    ["the event that lacks a field", "7", () => conclude(tallyOf(["MP"])).claims[0]!.cites.join()],
    [
      "runs that are at hand",
      "FAIL 5 one",
      () => {
        const { verdict, runs, claims } = judgeRuns(
          { one: always(xs(), (o) => o.value === 1) },
          [1, 1, 1, 1, 2].map((x) => run(values(x))),
        );
        return `${verdict} ${runs.length} ${claims[0]!.name}`;
      },
    ],
  ],

  "a failure that is known comes last": [
    ["before another", "FAIL c=failed@0x1 o=failed@1x1 2[1,0] other@1", () => knowing("FP PF")],
    ["beside another", "FAIL c=failed@0x0 o=failed@0x0 1[0] other@0", () => knowing("FF")],
    [
      "when the other is shrunk",
      "FAIL c=failed@0x1 o=failed@9x1 2[9,0] other@9",
      () => replaced("FP PF", "PF", "completes"),
    ],
    ["when it is not", "FAIL c=failed@0x1 o=failed@1x1 2[1,9,0] other@1", () => replaced("FP PF", "PP", "completes")],
    ["alone", "FAIL c=failed@1x1 o=holds@0x2 2[1,0] completes@1", () => knowing("PP FP")],
  ],

  "a cause needs a twin that passes": [
    ["a twin", `FAIL c=holds@0x1 o=failed@0x0${CAUSE} 1[0,9] other@0`, () => summary(explained("PF", "PP"))],
    ["one that fails", "FAIL c=holds@0x1 o=failed@0x0 1[0] other@0", () => summary(explained("PF", "PF"))],
    ["one in doubt", "FAIL c=holds@0x1 o=failed@0x0 1[0,9] other@0", () => summary(explained("PF", "PG"))],
    ["a new doubt", `FAIL c=gap@9x1 o=failed@0x0${CAUSE} 1[0,9] other@0`, () => summary(explained("PF", "GP"))],
    ["a new witness", `FAIL c=holds@9x1 o=failed@0x0${CAUSE} 1[0,9] other@0`, () => summary(explained("EF", "PP"))],
    ["a control", `FAIL c=holds@0x1 o=failed@0x0${CAUSE} 1[0,9] other@0`, () => summary(explained("PF/a", "PP/A"))],
    [
      "a control that it misses too",
      `FAIL c=not-reached@0x1 o=failed@0x0${CAUSE} 1[0,9] other@0`,
      () => summary(explained("PF/a", "PP/a")),
    ],
    ["of another run", "FAIL c=holds@0x2 o=failed@1x1 2[1,0] other@1", () => summary(explained("PP PF", "PP"))],
    [
      "of another run, and then of this",
      `FAIL c=holds@0x2 o=failed@1x1${CAUSE.replace('"run":1', '"run":2')} 2[1,0,9] other@1`,
      () => summary(explained("PP PF", "PP", [0, 1])),
    ],
    ["of a run that gave way", "FAIL c=holds@8x1 o=failed@8x0 1[8] other@8", explainedThenReplaced],
    [
      "what a receipt keeps",
      `[{"run":0,"cause":${CAUSE}}]`,
      () => JSON.stringify(causesOf(conclude(explained("PF", "PP")).claims)),
    ],
    ["both runs unchanged", CAUSE, () => kept(0, 1)],
    ...[0, 1].map((at): Case => [`only run ${at} unchanged`, "undefined", () => kept(at)]),
    ["judged again", CAUSE, () => rejudged(1)],
    ...[undefined, 3].map((at): Case => [`judged again, of run ${at}`, "undefined", () => rejudged(at)]),
  ],

  "a search that is split gives the same verdicts": Object.entries(SEARCHES).flatMap(([search, expected]) =>
    runsOf(search).map((_, at, runs): Case => [`${search}, split at ${at}`, expected, () => merged(runs, at)]),
  ),

  "a shrunk failure takes the place of the first": [
    ["the same claim", "FAIL c=holds@0x2 o=failed@9x1 2[9,0] other@9", () => replaced("PP PF", "PF")],
    ["its witnesses", "FAIL c=holds@9x1 o=failed@9x0 1[9] other@9", () => replaced("PF/a", "PF/A")],
    [
      "a control that it misses too",
      "FAIL c=not-reached@0x1 o=failed@9x0 1[9,0] other@9",
      () => replaced("PF/a", "PF/a"),
    ],
    ["the rest of the sample", "FAIL c=holds@0x3 o=failed@9x2 3[9,0,1] other@9", () => replaced("PP PP PF", "PF")],
    ["a new witness", "FAIL c=holds@9x1 o=failed@9x0 1[9,0] other@9", () => replaced("EF", "PF")],
    ["a new doubt", "FAIL c=gap@9x1 o=failed@9x0 1[9,0] other@9", () => replaced("PF", "GF")],
    ["a missing field", "FAIL c=missing-field@9x1 o=failed@9x0 1[9] other@9", () => replaced("PF", "MF")],
    ["one that fails nothing", "FAIL c=holds@9x1 o=failed@0x1 1[0,9] other@0", () => replaced("PF", "PP")],
  ],
});
