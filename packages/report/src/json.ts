import { type ClaimResult, leadDigest, type Receipt, type Result, worst } from "#evidence";
import { notesOf, type Reported } from "./facts.js";
import { causeLines, causeOf } from "./story/cause.js";
import { jsonText, jsonValue } from "./value/json.js";

/** A PASS cites every match, and a long history has millions. */
const PASS_CITES = 10_000;

/** Results as `--json` prints them. */
export function renderJson(results: readonly Result[], more?: object): string {
  const verdict = worst(results.map(({ receipt }) => receipt.verdict));
  return jsonText({ verdict, results: results.map((result) => resultJson(result, PASS_CITES)), ...more });
}

/** `most` is how many citations a PASS may list. */
export function resultJson(result: Reported, most = Infinity): object {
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
    cause: causeJson(receipt),
    claims: receipt.claims.map((claim) => claimJson(claim, most)),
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

/** The race between two tasks that made the first run fail. */
function causeJson(receipt: Receipt): object | undefined {
  const claim = receipt.claims.find(({ run, cause }) => run === 0 && cause?.race);
  const story = claim && causeOf(receipt, claim);
  const [first, second] = story?.race.map((id) => receipt.runs[0]!.events[id]!) ?? [];
  if (!story || !first || !second || first.actor === second.actor) return undefined;
  const { pattern, passing } = story;
  const message = causeLines(story).join(" ");
  return {
    first: first.id,
    second: second.id,
    fault: claim.cause!.fault,
    claim: claim.name,
    pattern,
    message,
    passingRun: passing.run,
  };
}

function claimJson(
  { name, verdict, reason, message, cites, run, evidence, detail, cause }: ClaimResult,
  most: number,
): object {
  const isCut = verdict === "PASS" && cites.length > most;
  return {
    name,
    verdict,
    reason,
    message,
    cites: isCut ? cites.slice(0, most) : cites,
    citesLeftOut: isCut ? cites.length - most : undefined,
    run,
    evidence,
    cause,
    detail: detail === undefined || isCut ? undefined : jsonValue(detail),
  };
}
