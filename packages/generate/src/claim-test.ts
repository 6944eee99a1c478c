/** Turns one claim's verdict into a test's colour. Only evidence makes it green. */
import type { ReceiptContent } from "#evidence";
import { explainClaim, oneLine } from "#report";

export interface Colouring {
  /** What an INCONCLUSIVE claim's test does. It is never green. */
  inconclusive?: "fail" | "skip" | undefined;
}

/** What we use of the context that vitest or `node:test` gives a test. jest gives none. */
export interface TestContext {
  task?: { meta: object };
  annotate?(message: string, type: string): Promise<unknown>;
  skip(note: string): void;
}

export type Verdicts = Pick<ReceiptContent, "claims" | "runs" | "expectFail" | "notes" | "divergence">;

/** Our own frames would only bury the steps. */
export const failure = (message: string): Error => Object.assign(new Error(message), { stack: message });

export async function colour(
  context: TestContext | undefined,
  verdicts: Verdicts,
  name: string,
  how: Colouring,
  footer: string[] = [],
): Promise<void> {
  const { claims, expectFail, notes, divergence } = verdicts;
  const verdict = claims.find((claim) => claim.name === name)?.verdict ?? "INCONCLUSIVE";
  if (context?.task) Object.assign(context.task.meta, { verdict });
  const isExpected = name === expectFail;
  if (verdict === (isExpected ? "FAIL" : "PASS")) return;
  if (verdict === "PASS")
    throw failure(`"${oneLine(name)}" is marked expectFail, but it holds: if the bug is repaired, remove the mark`);

  const asides = [
    ...(divergence ? [`The schedule no longer fits at step ${divergence.step}: ${divergence.message}.`] : []),
    ...notes,
  ];
  const message = [explainClaim(verdicts, name), ...[...asides, ...footer].map(oneLine)].join("\n");
  if (verdict === "FAIL" || how.inconclusive !== "skip" || !context) throw failure(message);
  // Each of vitest's reporters shows only some of the meta, the annotation and the note.
  await context.annotate?.(message, "warning");
  context.skip(message.split("\n", 2).join(":").replace(/: +/, ": "));
}
