/** A catalogue's results for the terminal. */
import type { Verdict } from "#evidence";
import { normalText, readSource } from "#project";
import { oneLine, type Paint, printable, renderText } from "#report";
import { countOf, type MutantResult, type MutationResults, scoreOf, type Status, STATUSES } from "../results.js";
import { positionOf } from "../syntax/tree.js";

const TONES: Record<Status, Verdict | "faint"> = {
  killed: "PASS",
  survived: "FAIL",
  "not-reached": "FAIL",
  inconclusive: "INCONCLUSIVE",
  equivalent: "faint",
  stale: "FAIL",
};
const WIDTH = 13;
const INDENT = " ".repeat(WIDTH);
const DIFF_LINES = 12;

export function mutationText(results: MutationResults, paint: Paint, minScore?: number): string {
  const { root, baselines, mutants } = results;
  const unsound = baselines.filter(({ receipt }) => receipt.verdict !== "PASS");
  // A derived mutant that met its fate is no news, and there may be thousands.
  const isNews = ({ status, operator, message }: MutantResult): boolean =>
    status === "stale" ||
    (unsound.length === 0 && !(operator && (status === "equivalent" || (status === "killed" && !message))));
  const lines = mutants.filter(isNews).flatMap((mutant) => mutantLines(root, mutant, paint));
  const ending =
    unsound.length > 0
      ? `${renderText(unsound, paint)}\n${paint("strong", "No mutant was judged: the baseline must PASS first.")}`
      : totals(results, paint, minScore);
  return `${[...lines, ...(lines.length > 0 ? [""] : []), ending].join("\n")}\n`;
}

function mutantLines(root: string, mutant: MutantResult, paint: Paint): string[] {
  const { name, status, message, killedBy, receipt } = mutant;
  const body = [
    ...(message ? printable(message).split("\n") : []),
    ...(receipt
      ? [`by ${oneLine(killedBy.map((claim) => `"${claim}"`).join(", "))}`, paint("faint", oneLine(receipt))]
      : []),
    ...(status === "survived" || status === "not-reached" ? diffOf(root, mutant, paint) : []),
  ];
  return [paint(TONES[status], status.padEnd(WIDTH)) + oneLine(name), ...body.map((line) => INDENT + line)];
}

function diffOf(root: string, { mutation: { file, find, replace }, start = 0 }: MutantResult, paint: Paint): string[] {
  const text = readSource(root, file);
  const end = start + normalText(find).length;
  const { line, column } = positionOf(text, start);
  const [head, tail] = [text.slice(start - column + 1, start), /^.*/.exec(text.slice(end))![0]];
  const side = (sign: string, tone: Verdict, middle: string): string[] => {
    const whole = head + middle + tail;
    const lines = whole.trim() === "" ? [] : printable(whole).split("\n");
    const more = lines.length > DIFF_LINES ? [paint("faint", `  and ${lines.length - DIFF_LINES} more lines`)] : [];
    return [...lines.slice(0, DIFF_LINES).map((each) => paint(tone, `${sign} ${each}`)), ...more];
  };
  const place = paint("faint", `${oneLine(file)}:${line}`);
  return [place, ...side("-", "FAIL", normalText(find)), ...side("+", "PASS", normalText(replace))];
}

function totals({ mutants, seed, elapsedMs }: MutationResults, paint: Paint, minScore?: number): string {
  if (mutants.length === 0) return paint("INCONCLUSIVE", "This shard has no mutant: use fewer shards.");
  const counts = STATUSES.filter((status) => countOf(mutants, status) > 0).map(
    (status) => `${countOf(mutants, status)} ${status}`,
  );
  const score = scoreOf(mutants);
  const gate =
    minScore === undefined ? "" : `, ${score! >= minScore ? "which meets" : "below"} the least of ${minScore}%`;
  // Rounded down, so that 100% means all.
  const scored = score === undefined ? "" : ` Score ${Math.floor(score * 10) / 10}%${gate}.`;
  const all = `${mutants.length} ${mutants.length === 1 ? "mutant" : "mutants"}: `;
  const context = paint("faint", `Seed ${seed}, ${(elapsedMs / 1000).toFixed(1)} s.`);
  return `${paint("strong", `${all}${counts.join(", ")}.${scored}`)} ${context}`;
}
