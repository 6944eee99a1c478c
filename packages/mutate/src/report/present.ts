import { inert, paintFor, writeReport } from "#report";
import { exitCodeFor, type MutationResults } from "../results.js";
import { mutationJson } from "./json.js";
import { standardReport } from "./standard.js";
import { mutationText } from "./text.js";

export interface MutationPresentation {
  json?: boolean | undefined;
  /** Where to write the JSON of mutation-testing-report-schema. */
  report?: string | undefined;
  /** A percentage. */
  minScore?: number | undefined;
}

/** Gives results as `inquest mutate` does: prints them, writes the report, and sets `process.exitCode`. */
export function presentMutation(results: MutationResults, { json, report, minScore }: MutationPresentation = {}): void {
  const text = json ? mutationJson(results) : mutationText(results, paintFor(process.stdout), minScore);
  process.stdout.write(process.env.GITHUB_ACTIONS === "true" && !json ? inert(text) : text);
  process.exitCode = exitCodeFor(results, minScore);
  if (report !== undefined) writeReport(report, [standardReport(results, minScore)]);
}
