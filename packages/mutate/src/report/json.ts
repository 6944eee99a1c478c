import { worst } from "#evidence";
import { jsonText } from "#report";
import { type MutationResults, scoreOf } from "../results.js";

/** A catalogue's results as `--json` prints them. */
export function mutationJson({ elapsedMs, seed, baselines, mutants }: MutationResults): string {
  return jsonText({
    elapsedMs,
    seed,
    score: scoreOf(mutants) ?? null,
    baseline: {
      verdict: worst(baselines.map(({ receipt }) => receipt.verdict)),
      results: baselines.map(({ receipt: { name, file, verdict }, path }) => ({ name, file, verdict, receipt: path })),
    },
    mutants: mutants.map(({ mutation: { name: _name, ...change }, start: _start, ...rest }) => ({
      ...rest,
      ...change,
    })),
  });
}
