import { type ClaimResult, leadDigest, type Result, worst } from "#evidence";
import { notesOf, type Reported } from "./facts.js";
import { jsonText, jsonValue } from "./value/json.js";

/** Results as `--json` prints them. */
export function renderJson(results: readonly Result[]): string {
  const verdict = worst(results.map(({ receipt }) => receipt.verdict));
  return jsonText({ verdict, results: results.map(resultJson) });
}

export function resultJson(result: Reported): object {
  const { receipt, path, searchMs, sourceChanged, used } = result;
  const { name, verdict, seed, counts, divergence, repeats, expectFail, mutation, search } = receipt;
  const input = receipt.runs[0]?.input;
  return {
    name,
    verdict,
    receipt: path,
    seed,
    input: input === undefined ? null : jsonValue(input),
    digest: leadDigest(receipt) ?? null,
    ...counts,
    searchMs,
    diverged: divergence !== undefined,
    sourceChanged,
    claims: receipt.claims.map(claimJson),
    file: receipt.file,
    notes: notesOf(result),
    divergence,
    repeats,
    used,
    expectFail,
    mutation,
    search,
    tolerated: result.tolerated,
    ...result.extra,
  };
}

function claimJson({ name, verdict, reason, message, cites, run, evidence, detail }: ClaimResult): object {
  return {
    name,
    verdict,
    reason,
    message,
    cites,
    run,
    evidence,
    detail: detail === undefined ? undefined : jsonValue(detail),
  };
}
