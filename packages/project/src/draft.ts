/** A result before its receipt is written. */
import { rmSync } from "node:fs";
import {
  type ClaimResult,
  type ReceiptContent,
  type ReceiptSummary,
  relocate,
  type Result,
  worst,
  writeReceipt,
} from "#evidence";
import type { Project } from "./project.js";

export interface Draft extends Omit<Result, "receipt" | "path"> {
  content: ReceiptContent;
  /** The failure as it was found, when `content` holds a shrunk one. */
  shrunkFrom?: ReceiptContent;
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

/** Writes a draft's receipts into a folder. The journals of its live runs have then served their purpose. */
export function keep(project: Project, folder: string, { content, shrunkFrom, ...rest }: Draft): Result {
  const { root } = project;
  const portable = (each: ReceiptContent): ReceiptContent => ({
    ...each,
    // A history was made elsewhere, and owes nothing to this folder.
    runs: each.kind === "history" ? each.runs : each.runs.map((run) => relocate(run, root)),
  });
  const parents = [...content.parents];
  if (shrunkFrom)
    parents.unshift({ relation: "shrunk-from", digest: writeReceipt(folder, portable(shrunkFrom)).digest });
  const whole = portable({ ...content, parents });
  const { path, digest } = writeReceipt(folder, whole);
  for (const journal of project.takeJournals()) rmSync(journal, { force: true });
  return { ...rest, receipt: { ...whole, digest }, path };
}
