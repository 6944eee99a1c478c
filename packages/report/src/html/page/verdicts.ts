import { type Element, h } from "./dom.js";
import type { Verdict } from "./model.js";

/** Worst first. */
export const VERDICTS: readonly Verdict[] = ["FAIL", "INCONCLUSIVE", "PASS"];

const SIGNS: Record<Verdict, string> = { FAIL: "✕", INCONCLUSIVE: "?", PASS: "✓" };

/** Each verdict has its own sign and outline, so none depends on colour. */
export const icon = (verdict: Verdict): Element =>
  h(`span.icon.${verdict}`, { title: verdict, attributes: { role: "img", "aria-label": verdict } }, SIGNS[verdict]);

export const badge = (verdict: Verdict): Element => h(`span.badge.${verdict}`, {}, `${SIGNS[verdict]} ${verdict}`);

/** Items with their positions, worst verdict first and otherwise in order. */
export const worstFirst = <T extends { verdict: Verdict }>(items: readonly T[]): [number, T][] =>
  [...items.entries()].sort(([, a], [, b]) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
