import type { ClaimResult, Receipt, Run } from "#evidence";
import { inputTitle, runOfClaim } from "../facts.js";
import { counted } from "../html/page/numbers.js";
import { clip, oneLine, printable } from "../printable.js";
import { causeLines, causeOf, type CauseStory } from "../story/cause.js";
import { causeEvents, eventsOf, excerptOf } from "../story/excerpt.js";
import { ORDER_TAIL, orderOf } from "../story/order.js";
import { briefText, wholeText } from "../value/text.js";
import { type Paint, plain } from "./style.js";
import { tableLines } from "./table.js";
import { timelineLines } from "./timeline.js";

/** The events in a story that is read at a glance. */
export const STORY_EVENTS = 30;
const INPUT_LENGTH = 4000;
const MESSAGE_LENGTH = 4000;

export const indented = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);

/** A claim's verdict, cause, message, input and steps, as plain text. */
export function explainClaim(receipt: Pick<Receipt, "runs" | "claims">, claimName: string): string {
  const claim = receipt.claims.find(({ name }) => name === claimName);
  if (!claim) return `INCONCLUSIVE ${oneLine(claimName)}\n  no claim of this name was judged`;
  const run = runOfClaim(receipt, claim);
  const cause = causeOf(receipt, claim);
  const story = run ? ["", ...inputLines(run, plain), ...storyLines(claim, run, cause, STORY_EVENTS, plain)] : [];
  const lines = [...reasonLines(claim, cause, plain), ...story];
  return [`${claim.verdict} ${oneLine(claim.name)}`, ...indented(lines)].join("\n");
}

/** Why a claim did not pass: its cause, and then what the claim itself says. */
export function reasonLines(claim: ClaimResult, cause: CauseStory | undefined, paint: Paint): string[] {
  return [
    ...(cause ? causeLines(cause).map((line) => paint("strong", line)) : []),
    ...(cause?.repair ? [`Usual repair: ${cause.repair}`] : []),
    ...messageLines(claim),
    ...tableLines(claim, paint),
  ];
}

function messageLines({ verdict, reason, message }: ClaimResult): string[] {
  const text = printable(clip(message, MESSAGE_LENGTH));
  return (verdict === "INCONCLUSIVE" && !message.startsWith(`${reason}:`) ? `${oneLine(reason)}: ${text}` : text).split(
    "\n",
  );
}

export function inputLines(run: Run, paint: Paint): string[] {
  const { input } = run;
  if (input === undefined) return [];
  const brief = briefText(input, INPUT_LENGTH);
  const text = brief.length > INPUT_LENGTH ? `${brief} (--json and --html give all of it)` : wholeText(input);
  return `${paint("strong", `${inputTitle(run)}:`)} ${text}`.split("\n");
}

/** The steps that a claim's verdict rests on. */
export function storyLines(
  claim: ClaimResult,
  run: Run,
  cause: CauseStory | undefined,
  limit: number,
  paint: Paint,
): string[] {
  if (run.events.length === 0) return ["No event was recorded."];
  const events = cause
    ? eventsOf(run, causeEvents(run, cause.named, claim.cites, limit))
    : excerptOf(run, [claim], limit);
  const steps = timelineLines(run, events, claim.cites, paint, cause?.race);
  return [paint("strong", "Steps") + legendOf(claim.cites, cause?.race, paint), ...steps, ...orderLines(claim, run)];
}

export function legendOf(cites: readonly number[], race: readonly number[] | undefined, paint: Paint): string {
  const parts = [race?.length && "A and B raced", cites.length && "▶ cited"].filter(Boolean);
  return parts.length > 0 ? paint("faint", ` (${parts.join(", ")})`) : "";
}

export function orderLines(claim: ClaimResult, run: Run): string[] {
  const found = orderOf(claim, run);
  if (found?.stuck === undefined) return [];
  const { order, stuck, key } = found;
  const tail = order.slice(-ORDER_TAIL).map((id) => `#${id}`);
  const ending = order.length === 0 ? "" : `: ${order.length > ORDER_TAIL ? "… " : ""}${tail.join(", ")}`;
  const whose = key === undefined ? "" : ` for key ${key}`;
  return [
    `The longest valid order${whose} has ${counted(order.length, "operation")}${ending}. #${stuck} cannot come next.`,
  ];
}
