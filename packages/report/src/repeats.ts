/** A folder holds each failure more than once: as it was found, shrunk, and replayed. It is still one bug. */
import type { Parent, Receipt } from "#evidence";

type Summary = Pick<Receipt, "name" | "digest" | "parents" | "claims">;

const SAME_FAILURE = new Set<Parent["relation"]>(["shrunk-from", "replay-of", "rejudged-from"]);

/**
 * Leaves out each item whose receipt has a child among them that says all it has to say. `today` gives the verdicts to
 * go by, if not the stored ones: a repair may cure the shrunk failure and not the one that it came from.
 */
export function withoutRepeats<T extends { receipt: Summary }>(
  items: readonly T[],
  today: (item: T) => Pick<Receipt, "claims"> = ({ receipt }) => receipt,
): T[] {
  const byDigest = new Map(items.map((item) => [item.receipt.digest, item]));
  const repeats = new Set<T>();
  for (const child of items) {
    for (const { relation, digest } of child.receipt.parents) {
      const parent = byDigest.get(digest);
      if (!parent || parent.receipt.name !== child.receipt.name || !SAME_FAILURE.has(relation)) continue;
      const verdicts = new Map(today(child).claims.map(({ name, verdict }) => [name, verdict]));
      const troubles = today(parent).claims.filter(({ verdict }) => verdict !== "PASS");
      const isCovered = troubles.every(({ name, verdict }) => [verdict, "FAIL"].includes(verdicts.get(name)!));
      if (isCovered && (troubles.length > 0 || relation === "shrunk-from")) repeats.add(parent);
    }
  }
  return items.filter((item) => !repeats.has(item));
}
