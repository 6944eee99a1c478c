/** GitHub Actions: workflow commands, and Markdown for the job's summary. */
import { randomUUID } from "node:crypto";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { gate, type Verdict } from "#evidence";
import { extentOf, notesOf, type Reported, totalsOf } from "./facts.js";
import { type Finding, findingsOf } from "./findings.js";
import { counted } from "./html/page/numbers.js";
import { escapeMarkup } from "./markup.js";
import { oneLine, printable } from "./printable.js";

/** GitHub drops a step's whole summary past 1 MiB, and a step may run several commands. */
const SUMMARY_BYTES = 256 * 1024;

/** GitHub shows only a step's first errors and its first warnings, this many of each. */
const SHOWN_ANNOTATIONS = 10;

type Trouble = Finding & { title: string };

const severityOf = (verdict: Verdict): number => ["PASS", "INCONCLUSIVE", "FAIL"].indexOf(verdict);

/** Failures come before doubts, and each result's first before any result's second. */
function troublesOf(results: readonly Reported[]): Trouble[] {
  const troubles = results.flatMap((result) =>
    findingsOf(result)
      .filter(({ verdict, expected }) => verdict !== "PASS" && !expected)
      .sort((a, b) => severityOf(b.verdict) - severityOf(a.verdict))
      .map((finding, place) => ({
        ...finding,
        place,
        title: `${finding.verdict} ${result.receipt.name}: ${finding.name}`,
      })),
  );
  return troubles.sort((a, b) => severityOf(b.verdict) - severityOf(a.verdict) || a.place - b.place);
}

/** An `::error` for each claim that failed and a `::warning` for each in doubt, at the line that it cites. */
export function annotations(results: readonly Reported[], workspace: string): string {
  const data = (text: string): string => printable(text).replace(/[%\n]/g, encodeURIComponent);
  const troubles = troublesOf(results);
  const commands = troubles.map(({ title, verdict, explanation, file, line }) => {
    const properties = Object.entries({ file: file && within(workspace, file), line, title })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${key}=${data(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
    return `::${verdict === "FAIL" ? "error" : "warning"} ${properties.join()}::${data(explanation)}\n`;
  });
  const errors = troubles.filter(({ verdict }) => verdict === "FAIL").length;
  const hidden = Math.max(0, errors - SHOWN_ANNOTATIONS) + Math.max(0, troubles.length - errors - SHOWN_ANNOTATIONS);
  const notice = `::notice title=Inquest::${counted(hidden, "more claim is", "more claims are")} in the job's summary.\n`;
  return commands.join("") + (hidden > 0 ? notice : "");
}

/** Text in which the runner obeys no workflow command, whatever was recorded. */
export function inert(text: string): string {
  const token = randomUUID();
  return `::stop-commands::${token}\n${text}::${token}::\n`;
}

/** A table of verdicts, worst first, then each failure's story. What passed is the first to be left out. */
export function stepSummary(results: readonly Reported[]): string {
  const cell = (text: string): string => oneLine(text).replace(/[!-/:-@[-`{-~]/g, "\\$&");
  const rowsOf = (verdict: Verdict): string[] =>
    results
      .filter(({ receipt }) => gate(receipt) === verdict)
      .map((result) => {
        const { receipt } = result;
        const facts = [extentOf(receipt), ...notesOf(result)].map(cell).join("<br>");
        return `| **${receipt.verdict}** | ${cell(receipt.name)} | ${facts} |\n`;
      });
  const storyOf = ({ title, explanation }: Trouble): string => {
    const text = escapeMarkup(explanation).replaceAll("\n", "&#10;");
    return `\n<details open><summary>${escapeMarkup(oneLine(title))}</summary><pre>${text}</pre></details>\n`;
  };

  let room = SUMMARY_BYTES;
  let rest = 0;
  const fitting = (parts: string[]): string[] => {
    const kept = parts.filter((part) => (room -= Buffer.byteLength(part)) >= 0);
    rest += parts.length - kept.length;
    return kept;
  };
  const troubled = fitting([...rowsOf("FAIL"), ...rowsOf("INCONCLUSIVE")]);
  const stories = fitting(troublesOf(results).map(storyOf));
  const passed = fitting(rowsOf("PASS"));
  return [
    `### Inquest: ${totalsOf(results.map(({ receipt }) => receipt))}\n\n| verdict | name | extent |\n|---|---|---|\n`,
    ...troubled,
    ...passed,
    ...stories,
    rest > 0 ? `\n${counted(rest, "more entry does", "more entries do")} not fit here; see the log.\n\n` : "\n",
  ].join("");
}

/** GitHub wants a path from the repository's root, and a project may be a folder within it. */
function within(workspace: string, file: string): string {
  const path = relative(workspace, resolve(file));
  return path.startsWith("..") || isAbsolute(path) ? file : path.split(sep).join("/");
}
