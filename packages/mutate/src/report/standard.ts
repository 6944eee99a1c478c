/** The JSON of mutation-testing-report-schema, which Stryker's viewers and dashboards read. */
import { extname } from "node:path";
import { normalText, readSource } from "#project";
import { jsonText } from "#report";
import type { MutantResult, MutationResults, Status } from "../results.js";
import { positionOf } from "../syntax/tree.js";

/** Viewers count `Timeout` as a kill and leave errors out of the score. Only as `Survived` does doubt not raise it. */
const STATUSES: Record<Exclude<Status, "stale">, string> = {
  killed: "Killed",
  survived: "Survived",
  "not-reached": "NoCoverage",
  inconclusive: "Survived",
  equivalent: "Ignored",
};

/** A test is a claim of a scenario. A stale mutant has no place in any file, and is left out. */
export function standardReport({ root, baselines, mutants }: MutationResults, minScore = 80): string {
  const tests = baselines
    .flatMap(({ receipt: { file, name, claims } }) =>
      claims.map((claim) => ({ file: file!, scenario: name, claim: claim.name })),
    )
    .map((test, at) => ({ ...test, id: String(at) }));
  const idsOf = (file: string, scenario: string, claim?: string): string[] =>
    tests
      .filter((test) => test.file === file && test.scenario === scenario && test.claim === (claim ?? test.claim))
      .map(({ id }) => id);

  function entryOf(mutant: MutantResult, source: string): object {
    const { name, status, message, operator, mutation, start = 0, failures, reachedBy } = mutant;
    return {
      id: String(numbers.get(mutant)),
      mutatorName: operator ?? "hand-written",
      description: name,
      location: { start: positionOf(source, start), end: positionOf(source, start + normalText(mutation.find).length) },
      replacement: mutation.replace,
      status: STATUSES[status as keyof typeof STATUSES],
      statusReason: status === "inconclusive" ? `INCONCLUSIVE: ${message}` : message,
      duration: mutant.elapsedMs,
      coveredBy: reachedBy.flatMap(({ file, name: scenario }) => idsOf(file, scenario)),
      killedBy:
        status === "killed" ? failures.flatMap(({ file, scenario, claim }) => idsOf(file, scenario, claim)) : undefined,
    };
  }

  const numbers = new Map(mutants.map((mutant, at) => [mutant, at]));
  const placed = mutants.filter(({ status }) => status !== "stale");
  const files = [...new Set(placed.map(({ mutation }) => mutation.file))].map((file) => {
    const source = readSource(root, file);
    const entries = placed.filter(({ mutation }) => mutation.file === file).map((mutant) => entryOf(mutant, source));
    return [file, { language: languageOf(file), source, mutants: entries }];
  });
  const testFiles = [...new Set(tests.map(({ file }) => file))].map((file) => {
    const own = tests.filter((test) => test.file === file);
    return [file, { tests: own.map(({ id, scenario, claim }) => ({ id, name: `${scenario}: ${claim}` })) }];
  });
  const low = Math.ceil(minScore);
  return jsonText({
    schemaVersion: "2",
    thresholds: { high: Math.max(low, 90), low },
    framework: { name: "Inquest" },
    files: Object.fromEntries(files),
    testFiles: Object.fromEntries(testFiles),
  });
}

const languageOf = (file: string): string =>
  /\.[cm]?tsx?$/i.test(file) ? "typescript" : /\.[cm]?jsx?$/i.test(file) ? "javascript" : extname(file).slice(1);
