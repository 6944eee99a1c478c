/** A schedule's steps in words, for those that no event shows. All of it is printable. */
import type { Choice } from "#evidence";
import { counted } from "../html/page/numbers.js";
import { clip, oneLine } from "../printable.js";

const ROOM = 80;

export const actorText = ({ actor }: { actor: string }): string => oneLine(clip(actor, ROOM));

/** `ann's start`, or `the reply to ann's db.ping`. */
export const choiceText = (choice: Choice): string =>
  `${choice.point === "reply" ? "the reply to " : ""}${actorText(choice)}'s ${oneLine(clip(choice.name, ROOM))}`;

/** Says how a step overlapped the one that was released before it, if it did. */
export function overlapText(schedule: readonly Choice[], at: number): string | undefined {
  const choice = schedule[at]!;
  if (choice.overlap === undefined) return undefined;
  let before = at - 1;
  while (schedule[before]?.inline || schedule[before]?.point === "random") before--;
  const gap = choice.overlap === 0 ? "together with" : `${counted(choice.overlap, "microtask")} after`;
  return `${choiceText(choice)} came ${gap} ${before < 0 ? "the step before" : choiceText(schedule[before]!)}`;
}
