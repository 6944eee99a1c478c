/** Where reports leave the process: standard output, files and GitHub Actions. */
import { appendFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { BadInput, exitCodeOf, looksLikeReceipt, onFile, type Result } from "#evidence";
import type { Reported } from "./facts.js";
import { annotations, inert, stepSummary } from "./github.js";
import { htmlPieces } from "./html/document.js";
import { renderJson } from "./json.js";
import { renderJunit } from "./junit.js";
import { batched } from "./pieces.js";
import { withoutRepeats } from "./repeats.js";
import { renderText } from "./terminal/results.js";
import { paintFor } from "./terminal/style.js";

export interface ReportFiles {
  /** Where to write the HTML report. */
  html?: string;
  /** Where to write JUnit XML. */
  junit?: string;
}

export interface Presentation extends ReportFiles {
  /** Print one JSON value in the place of text. */
  json?: boolean;
}

/** What a command has to say beside its results. */
export interface Addendum {
  /** Printed after them. */
  lines?: string[];
  /** More fields for the JSON. */
  json?: object;
  /** The results that the text only counts. */
  hides?: (result: Reported) => boolean;
}

/** Gives results as `inquest run` does: prints them, writes the files asked for, and sets `process.exitCode`. */
export function present(results: readonly Result[], options: Presentation = {}, more: Addendum = {}): void {
  const { GITHUB_ACTIONS, GITHUB_WORKSPACE, GITHUB_STEP_SUMMARY: summary } = process.env;
  const onGitHub = GITHUB_ACTIONS === "true";
  const text = options.json
    ? renderJson(results, more.json)
    : renderText(results, paintFor(process.stdout), more.hides) +
      (more.lines ?? []).map((line) => `${line}\n`).join("");
  process.stdout.write(onGitHub && !options.json ? inert(text) : text);
  process.exitCode = exitCodeOf(results);
  if (onGitHub) {
    // The runner reads commands from both streams.
    (options.json ? process.stderr : process.stdout).write(annotations(results, GITHUB_WORKSPACE || "."));
    if (summary) onFile(summary, () => appendFileSync(summary, stepSummary(results)));
  }
  writeReports(results, options);
}

/** Writes the HTML and JUnit files that are asked for. */
export function writeReports(results: readonly Reported[], { html, junit }: ReportFiles): void {
  if (junit !== undefined) writeReport(junit, [renderJunit(withoutRepeats(results))]);
  if (html !== undefined) writeReport(html, htmlPieces(results));
}

/** Writes a file of text, but never over a receipt. */
export function writeReport(path: string, pieces: string[]): void {
  onFile(path, () => {
    if (statSync(path, { throwIfNoEntry: false })?.isFile() && looksLikeReceipt(path)) {
      throw new BadInput(`${path}: is a receipt, and a report will not be written over it`);
    }
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, "");
    for (const text of batched(pieces)) appendFileSync(path, text);
  });
}
