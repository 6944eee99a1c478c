/** GitHub Actions: workflow commands, and Markdown for the job's summary. */
import { randomUUID } from "node:crypto";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { extentOf, notesOf, type Reported, totalsOf } from "./facts.js";
import { type Finding, findingsOf } from "./findings.js";
import { counted } from "./html/page/numbers.js";
import { escapeMarkup } from "./markup.js";
import { oneLine, printable } from "./printable.js";

/** GitHub drops a step's whole summary past 1 MiB, and a step may run several commands. */
const SUMMARY_BYTES = 256 * 1024;

const troubles = (result: Reported): Finding[] =>
  findingsOf(result).filter(({ verdict, expected }) => verdict !== "PASS" && !expected);

/** An `::error` for each claim that failed and a `::warning` for each in doubt, at the line that it cites. */
export function annotations(results: readonly Reported[], workspace: string): string {
  const data = (text: string): string => printable(text).replace(/[%\n]/g, encodeURIComponent);
  const commands = results.flatMap((result) =>
    troubles(result).map(({ name, verdict, explanation, file, line }) => {
      const title = `${verdict} ${result.receipt.name}: ${name}`;
      const properties = Object.entries({ file: file && within(workspace, file), line, title })
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => `${key}=${data(String(value)).replace(/[:,]/g, encodeURIComponent)}`);
      return `::${verdict === "FAIL" ? "error" : "warning"} ${properties.join()}::${data(explanation)}\n`;
    }),
  );
  return commands.join("");
}

/** Text in which the runner obeys no workflow command, whatever was recorded. */
export function inert(text: string): string {
  const token = randomUUID();
  return `::stop-commands::${token}\n${text}::${token}::\n`;
}

/** A table of verdicts, then each failure's story. */
export function stepSummary(results: readonly Reported[]): string {
  const cell = (text: string): string => oneLine(text).replace(/[!-/:-@[-`{-~]/g, "\\$&");
  const rows = results.map((result) => {
    const { receipt } = result;
    const facts = [extentOf(receipt), ...notesOf(result)].map(cell).join("<br>");
    return `| **${receipt.verdict}** | ${cell(receipt.name)} | ${facts} |\n`;
  });
  const stories = results.flatMap((result) =>
    troubles(result).map(({ verdict, name, explanation }) => {
      const title = escapeMarkup(oneLine(`${verdict} ${result.receipt.name}: ${name}`));
      const text = escapeMarkup(explanation).replaceAll("\n", "&#10;");
      return `\n<details open><summary>${title}</summary><pre>${text}</pre></details>\n`;
    }),
  );

  let room = SUMMARY_BYTES;
  const parts = [...rows, ...stories];
  const kept = parts.filter((part) => (room -= Buffer.byteLength(part)) >= 0);
  const rest = parts.length - kept.length;
  return [
    `### Inquest: ${totalsOf(results.map(({ receipt }) => receipt))}\n\n| verdict | name | extent |\n|---|---|---|\n`,
    ...kept,
    rest > 0 ? `\n${counted(rest, "more entry does", "more entries do")} not fit here; see the log.\n\n` : "\n",
  ].join("");
}

/** GitHub wants a path from the repository's root, and a project may be a folder within it. */
function within(workspace: string, file: string): string {
  const path = relative(workspace, resolve(file));
  return path.startsWith("..") || isAbsolute(path) ? file : path.split(sep).join("/");
}
