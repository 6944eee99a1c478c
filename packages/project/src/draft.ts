/** A result before its receipt is written. */
import { type ClaimResult, type ReceiptContent, type ReceiptSummary, type Result, worst } from "#evidence";

export interface Draft extends Omit<Result, "receipt" | "path"> {
  content: ReceiptContent;
  /** The failure as it was found, when `content` holds a shrunk one. */
  shrunkFrom?: ReceiptContent | undefined;
}

/** Adds the claims that an earlier receipt had and today's code has not. Deleting a claim must not turn it green. */
export function withGoneClaims(
  earlier: readonly ClaimResult[],
  claims: ClaimResult[],
): Pick<ReceiptSummary, "verdict" | "claims"> {
  const names = new Set(claims.map(({ name }) => name));
  const doubt = {
    verdict: "INCONCLUSIVE" as const,
    reason: "claim-gone",
    message: "this claim no longer exists",
    cites: [],
    evidence: 0,
  };
  const all = [...claims, ...earlier.filter(({ name }) => !names.has(name)).map(({ name }) => ({ name, ...doubt }))];
  return { verdict: worst(all.map(({ verdict }) => verdict)), claims: all };
}
