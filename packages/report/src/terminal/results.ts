import type { ClaimResult, Receipt, ReceiptHeader, Run, Verdict } from "#evidence";
import {
  commandFor,
  evidenceOf,
  extentOf,
  isExpected,
  notesOf,
  originOf,
  type Reported,
  runOfClaim,
  totalsOf,
} from "../facts.js";
import { counted } from "../html/page/numbers.js";
import { oneLine } from "../printable.js";
import { causeOf } from "../story/cause.js";
import { indented, inputLines, reasonLines, STORY_EVENTS, storyLines } from "./claim.js";
import { type Paint, plain } from "./style.js";

const MARKS: Record<Verdict, string> = { PASS: "✓", FAIL: "✗", INCONCLUSIVE: "?" };
/** A run's second story shows little but what is cited. */
const LATER_STORY_EVENTS = 6;

/** Results as a person reads them: each failure as a bug report, then the totals. */
export function renderText(
  results: readonly Reported[],
  paint: Paint = plain,
  hides?: (result: Reported) => boolean,
): string {
  const shown = results.filter((result) => !hides?.(result));
  const blocks = shown.map((result) => {
    const { receipt, path } = result;
    const again = receipt.kind === "history" ? "Judge:  " : "Replay: ";
    const body = [
      ...verdictLines(result, paint),
      ...stories(receipt, paint),
      ...(path === "" ? [] : [`${paint("faint", "Receipt:")} ${oneLine(path)}`]),
      ...(receipt.verdict === "PASS" || path === "" ? [] : [`${paint("faint", again)} ${commandFor(result)}`]),
    ];
    return [headline(receipt, receipt.verdict, paint), ...indented(body), ""].join("\n");
  });
  const totals = `${counted(results.length, "result")}: ${totalsOf(results.map(({ receipt }) => receipt))}\n`;
  return [
    ...blocks,
    ...(results.length === 1 && shown.length === 1 ? [] : [paint("strong", totals.trimEnd()) + "\n"]),
  ].join("\n");
}

/** A damaged file has no verdict. */
export function headline(header: ReceiptHeader, verdict: Verdict | undefined, paint: Paint): string {
  const title = `${paint(verdict ?? "FAIL", verdict ?? "NOT WHOLE")} ${paint("strong", oneLine(header.name))}`;
  return `${title}  ${paint("faint", oneLine(originOf(header)))}`.trimEnd();
}

/** How much was looked at, each claim's verdict, and what qualifies them. */
export function verdictLines(result: Reported, paint: Paint): string[] {
  const { receipt } = result;
  const claimLines = (claim: ClaimResult): string[] => {
    const title = `${paint(claim.verdict, `${MARKS[claim.verdict]} ${claim.verdict}`)} ${oneLine(claim.name)}`;
    if (claim.verdict === "PASS") return [`${title}  ${paint("faint", evidenceOf(claim, receipt))}`.trimEnd()];
    const sharer = receipt.claims.find(({ cause }) => cause && cause.passing.run === claim.cause?.passing.run);
    const reasons =
      sharer && sharer !== claim
        ? [`Cause: the same as for "${oneLine(sharer.name)}".`, ...reasonLines(claim, undefined, paint)]
        : reasonLines(claim, causeOf(receipt, claim), paint);
    return [isExpected(claim, receipt) ? `${title}  (expected)` : title, ...indented(indented(reasons))];
  };
  return [
    extentOf(receipt),
    ...receipt.claims.flatMap(claimLines),
    ...notesOf(result).map((note) => `${paint("fault", "Note:")} ${oneLine(note)}`),
  ];
}

/** One story for each failure, or else for each doubt that cites something. Claims with the same cites share one. */
function stories(receipt: Receipt, paint: Paint): string[] {
  const failed = receipt.claims.filter(({ verdict }) => verdict === "FAIL");
  const doubted = receipt.claims.filter(({ verdict, cites }) => verdict === "INCONCLUSIVE" && cites.length > 0);
  const groups = new Map<string, ClaimResult[]>();
  for (const claim of failed.length > 0 ? failed : doubted) {
    const key = `${claim.run} ${claim.cites.join()}`;
    groups.set(key, [...(groups.get(key) ?? []), claim]);
  }

  const told = new Set<Run>();
  const lines = [...groups.values()].flatMap((claims) => {
    const claim = claims[0]!;
    const run = runOfClaim(receipt, claim);
    if (!run) return [];
    const again = told.has(run);
    told.add(run);
    const brief = again || (receipt.kind === "history" && groups.size > 1);
    const limit = brief ? Math.min(Math.max(claim.cites.length, LATER_STORY_EVENTS), STORY_EVENTS) : STORY_EVENTS;
    return [
      "",
      ...(groups.size > 1 ? claims.map(({ verdict, name }) => `${paint(verdict, verdict)} ${oneLine(name)}`) : []),
      ...(again ? [] : inputLines(run, paint)),
      ...storyLines(claim, run, causeOf(receipt, claim), limit, paint),
    ];
  });
  return lines.length > 0 ? [...lines, ""] : [];
}
