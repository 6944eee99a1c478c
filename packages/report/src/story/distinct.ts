/** Labels are cut, and those of different events must not be cut to the same text. */
import type { Event } from "#evidence";
import { oneLine } from "../printable.js";
import { labelOf } from "./label.js";

const WHOLE_ROOM = 4000;
/** The characters shown before a difference. */
const LEAD = 16;
/** Beyond this many events with one label, nobody compares them by eye. */
const MOST_ALIKE = 200;

export function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Each event's label. Where two would be cut alike, each shows its start and the place where it differs. */
export function distinctLabels(events: readonly Event[], room: number): Map<Event, string> {
  const labels = new Map<Event, string>();
  const alike = new Map<string, Event[]>();
  for (const event of events) {
    const label = labelOf(event, room);
    labels.set(event, label);
    if (label.includes("…") && !alike.get(label)?.push(event)) alike.set(label, [event]);
  }
  for (const [label, group] of alike) {
    if (group.length < 2 || group.length > MOST_ALIKE) continue;
    const wholes = group.map((event) => labelOf(event, WHOLE_ROOM));
    const sorted = [...new Set(wholes)].sort();
    if (sorted.length < 2) continue;
    group.forEach((event, at) => {
      const whole = wholes[at]!;
      const rank = sorted.indexOf(whole);
      const differs = Math.max(...[rank - 1, rank + 1].map((other) => sharedStart(whole, sorted[other] ?? "")));
      const [from, to] = [Math.max(differs - LEAD, 0), differs + room / 2];
      const part = whole.slice(from, to) + (to < whole.length ? "…" : "");
      labels.set(event, oneLine(from > 0 ? `${label.slice(0, room / 2)}…${part}` : part));
    });
  }
  return labels;
}
