import { evidenceDigest } from "./digest.js";
import type { Receipt } from "./receipt/receipt.js";
import { type Verdict, worst } from "./verdict.js";

/** What a command made of one scenario or history: the receipt that it wrote, and what only it knows. */
export interface Result {
  receipt: Receipt;
  /** Where the receipt is. It is empty for a FAIL that no disk had room for. */
  path: string;
  searchMs: number;
  sourceChanged: boolean;
  /** For `replay` and `judge`: how many runs the parent kept, of how many it had made. */
  used?: { kept: number; of: number };
  /** Claims that may stay INCONCLUSIVE without deciding the exit code. Their verdicts stand. */
  tolerated?: readonly string[];
  /** More fields for this result's JSON. */
  extra?: Record<string, unknown>;
}

/** The evidence digest of a receipt's first run. */
export const leadDigest = ({ runs }: Pick<Receipt, "runs">): string | undefined => runs[0] && evidenceDigest(runs[0]);

/**
 * The verdict that decides an exit code. Under `expectFail` it is PASS only while that claim fails and no other
 * does: a known bug must not hide a new one, and a bug that is gone must lose its mark. Doubt about another
 * claim stands, unless it is the known bug itself that cut the run short, as a deadlock does.
 */
export function gate({ verdict, claims, expectFail }: Pick<Receipt, "verdict" | "claims" | "expectFail">): Verdict {
  if (expectFail === undefined) return verdict;
  const expected = claims.find(({ name }) => name === expectFail);
  const others = claims.filter((claim) => claim !== expected);
  if (expected?.verdict === "PASS" || others.some((claim) => claim.verdict === "FAIL")) return "FAIL";
  if (expected?.verdict !== "FAIL") return "INCONCLUSIVE";
  return others.every((claim) => claim.verdict === "PASS" || claim.reason === expected.reason)
    ? "PASS"
    : "INCONCLUSIVE";
}

export const EXIT = { PASS: 0, FAIL: 1, BAD_INPUT: 2, INCONCLUSIVE: 3 } as const;

/** The exit code for a command's results. */
export const exitCodeOf = (results: readonly Result[]): number => EXIT[worst(results.map(gateOf))];

function gateOf({ receipt, tolerated = [] }: Result): Verdict {
  const deciding = receipt.claims.filter(
    ({ name, verdict }) => verdict !== "INCONCLUSIVE" || !tolerated.includes(name),
  );
  if (deciding.length === receipt.claims.length) return gate(receipt);
  return gate({ ...receipt, claims: deciding, verdict: worst(deciding.map(({ verdict }) => verdict)) });
}
