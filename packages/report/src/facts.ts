/** The sentences that every kind of report says about a receipt. They hold recorded text: escape them. */
import {
  type ClaimResult,
  gate,
  type Receipt,
  type ReceiptHeader,
  type Result,
  type Run,
  type Verdict,
} from "#evidence";
import { counted, figure } from "./html/page/numbers.js";
import { shellWord } from "./printable.js";
import { briefText } from "./value/text.js";

/** A receipt and its place. One that was only read lacks what a command knows. */
export type Reported = Pick<Result, "receipt" | "path"> & Partial<Result>;

/** `bank.scenario.ts, seed 7`. */
export const originOf = ({ file, kind, seed }: ReceiptHeader): string =>
  [file, kind === "scenario" && `seed ${seed}`].filter(Boolean).join(", ");

export const inputTitle = ({ origin }: Run): string => (origin.shrinks.length > 0 ? "Smallest input" : "Input");

/** How much was looked at. */
export function extentOf({ kind, counts, runs }: Receipt): string {
  if (kind === "history" || (runs.length > 0 && runs.every(({ clock }) => clock === "real"))) {
    const events = runs.reduce((sum, run) => sum + run.events.length, 0);
    const faults = runs.reduce((sum, run) => sum + run.events.filter((event) => event.kind === "fault").length, 0);
    const what = kind === "history" ? "a history" : `${counted(counts.runs, "run")} in real time`;
    return `${what}, ${counted(events, "event")}, ${counted(faults, "fault")}`;
  }
  return [
    counted(counts.runs, "run"),
    `${counts.schedulesCapped ? "at least " : ""}${counted(counts.schedules, "distinct schedule")}`,
    `${counted(counts.faults, "fault")} tried`,
    counts.exhausted ? "exhaustive" : "not exhaustive",
  ].join(", ");
}

/** What a passing claim rests on. */
export function evidenceOf({ evidence }: ClaimResult, { kind, counts }: Receipt): string {
  if (kind === "history" && counts.runs <= 1) return "";
  return `evidence in ${figure(evidence)} of ${counted(Math.max(counts.runs, evidence), "run")}`;
}

/** Whether this claim's failure is the known bug that `expectFail` names. */
export const isExpected = ({ name, verdict }: ClaimResult, { expectFail }: Receipt): boolean =>
  verdict === "FAIL" && name === expectFail;

/** What is wrong when the claim that `expectFail` names did not fail. */
export function unmetExpectation({ expectFail, claims }: Receipt): { verdict: Verdict; message: string } | undefined {
  const verdict = claims.find(({ name }) => name === expectFail)?.verdict;
  if (expectFail === undefined || verdict === "FAIL") return undefined;
  const expected = `"${expectFail}" is marked expectFail`;
  return verdict === "PASS"
    ? { verdict: "FAIL", message: `${expected}, but it passed. If the bug is fixed, remove the mark.` }
    : { verdict: "INCONCLUSIVE", message: `${expected}, but it was not seen to fail.` };
}

const hadNoChoice = ({ verdict, search, counts, runs }: Receipt): boolean =>
  verdict === "PASS" && search !== undefined && counts.choices === 0 && runs[0]?.clock === "virtual";

/** Everything that qualifies a verdict. */
export function notesOf({ receipt, sourceChanged, used, tolerated = [] }: Reported): string[] {
  const { mutation, search, repeats, divergence, expectFail, notes } = receipt;
  const known = `"${expectFail}" is a known bug (expectFail)`;
  const hides = {
    PASS: "so its failure leaves the exit code at 0",
    FAIL: "but another claim fails too",
    INCONCLUSIVE: "but another claim is in doubt",
  }[gate(receipt)];
  return [
    mutation &&
      `Ran with the mutation "${mutation.name}": in ${mutation.file}, ${briefText(mutation.find, 120)} became ${briefText(mutation.replace, 120)}.`,
    search?.shard &&
      `Shard ${search.shard.join("/")}: ${search.to > search.from ? `runs ${figure(search.from + 1)} to ${figure(search.to)}` : "no runs"} of ${figure(search.planned)}. It says nothing of the others.`,
    used && `Used ${figure(used.kept)} of ${counted(used.of, "run")}: all that the receipt kept.`,
    sourceChanged && "The source has changed since the receipt was written.",
    divergence && `The schedule diverged at step ${divergence.step}: ${divergence.message}`,
    repeats === false &&
      "The failure did not repeat when it was run again: something is outside the scheduler's control.",
    expectFail !== undefined && (unmetExpectation(receipt)?.message ?? `${known}, ${hides}.`),
    hadNoChoice(receipt) &&
      "The scheduler never had a choice, but for when each actor starts. Is an in-memory fake missing from world.control?",
    ...notes,
    tolerated.length > 0 && `Left INCONCLUSIVE without deciding the exit code: ${tolerated.join(", ")}.`,
  ].filter((note) => typeof note === "string");
}

/** The command that comes to a receipt's verdict again. */
export function commandFor({ receipt: { kind, file }, path }: Reported): string {
  if (kind === "history") return `npx inquest judge ${shellWord(path)}`;
  // A receipt alone never loads a file from outside the project.
  const outside = file?.startsWith("../") ? ` --scenario ${shellWord(file)}` : "";
  return `npx inquest replay ${shellWord(path)}${outside}`;
}

/** The run whose events a claim cites. */
export const runOfClaim = ({ runs }: Pick<Receipt, "runs">, { run }: ClaimResult): Run | undefined =>
  run === undefined ? undefined : runs[run];

/** `2 PASS, 1 FAIL (1 expected)`. */
export function totalsOf(receipts: readonly Receipt[]): string {
  const expected = receipts.filter((receipt) => receipt.verdict === "FAIL" && gate(receipt) === "PASS").length;
  const unmet = receipts.filter((receipt) => receipt.verdict === "PASS" && gate(receipt) !== "PASS").length;
  const remarks = {
    FAIL: expected > 0 ? ` (${figure(expected)} expected)` : "",
    INCONCLUSIVE: "",
    PASS: unmet > 0 ? ` (${figure(unmet)} expected to fail)` : "",
  };
  const parts = Object.entries(remarks).flatMap(([verdict, remark]) => {
    const count = receipts.filter((receipt) => receipt.verdict === verdict).length;
    return count > 0 ? `${figure(count)} ${verdict}${remark}` : [];
  });
  return parts.join(", ") || "nothing was judged";
}

/** `Kept run 1 of 3: 7 events`. */
export function titleOfRun({ runs, claims }: Pick<Receipt, "runs"> & Partial<Receipt>, at: number): string {
  const { events, complete } = runs[at]!;
  const size = `${counted(events.length, "event")}${complete ? "" : ", incomplete"}`;
  const role = claims?.some(({ cause }) => cause?.passing.run === at) ? ", the passing order" : "";
  return `Kept run ${figure(at + 1)} of ${figure(runs.length)}: ${size}${role}`;
}
