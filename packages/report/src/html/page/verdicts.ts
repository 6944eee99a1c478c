import { type Element, h } from "./dom.js";
import type { Highlight } from "./highlight.js";
import type { PageReceipt, Verdict } from "./model.js";

/** Worst first. */
const VERDICTS: readonly Verdict[] = ["FAIL", "INCONCLUSIVE", "PASS"];

const SIGNS: Record<Verdict, string> = { FAIL: "✕", INCONCLUSIVE: "?", PASS: "✓" };

/** Each verdict has its own sign and outline, so none depends on colour. */
export const icon = (verdict: Verdict): Element =>
  h(`span.icon.${verdict}`, { title: verdict, attributes: { role: "img", "aria-label": verdict } }, SIGNS[verdict]);

export const badge = (verdict: Verdict): Element => h(`span.badge.${verdict}`, {}, `${SIGNS[verdict]} ${verdict}`);

/** The sign of an event that raced. */
export function letterOf(id: number, { letters }: Pick<Highlight, "letters">): Element | undefined {
  const letter = letters.get(id);
  return letter === undefined
    ? undefined
    : h(`span.letter.${letter}`, { title: "One of the two steps that raced" }, letter);
}

/** What needs attention first, with the heading of each group of receipts. */
export const STANDINGS: [PageReceipt["standing"], string][] = [
  ["FAIL", "New failures"],
  ["INCONCLUSIVE", "Inconclusive"],
  ["known", "Expected failures"],
  ["PASS", "Passed"],
];

/** The receipts of one standing that were asked for, with their positions. */
export const receiptsOf = (
  receipts: readonly PageReceipt[],
  wanted: PageReceipt["standing"],
): [number, PageReceipt][] =>
  [...receipts.entries()].filter(([, { standing, ancestor }]) => standing === wanted && !ancestor);

/** Items with their positions, worst verdict first and otherwise in order. */
export const worstFirst = <T extends { verdict: Verdict }>(items: readonly T[]): [number, T][] =>
  [...items.entries()].sort(([, a], [, b]) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
