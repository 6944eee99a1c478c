import { BadInput, messageOf } from "../bad-input.js";
import { type Event, type Run, runOf } from "../events.js";
import { decode, decodeEach } from "../value/codec.js";
import { FRAME, type Scan, scanFrames } from "./frames.js";
import type { Receipt, ReceiptHeader, ReceiptSummary, RunStart } from "./receipt.js";
import { FRAME_CHECKS } from "./schemas.js";

/** The types of frame that may follow each type. */
const SUCCESSORS = new Map<number | undefined, number[]>([
  [undefined, [FRAME.header]],
  [FRAME.header, [FRAME.run, FRAME.summary]],
  [FRAME.run, [FRAME.events, FRAME.runEnd]],
  [FRAME.events, [FRAME.events, FRAME.runEnd]],
  [FRAME.runEnd, [FRAME.run, FRAME.summary]],
]);

/** The intact part of a file. It is a whole receipt only if it has no `damage`. */
export interface Salvage extends Scan {
  header?: ReceiptHeader;
  runs: Run[];
  summary?: ReceiptSummary;
}

/** Reads as much of a receipt as is intact. A run that has no end is incomplete. */
export function salvageReceipt(path: string): Salvage {
  return readFrames(path, Object.values(FRAME));
}

/** Opens a receipt. Throws, naming the place, if any byte of it is changed, missing or added. */
export function readReceipt(path: string): Receipt {
  return whole(path, salvageReceipt(path));
}

/** Checks every byte of a receipt in constant memory, and returns all of it but its runs. */
export function verifyReceipt(path: string): Omit<Receipt, "runs"> {
  const { runs: _runs, ...rest } = whole(path, readFrames(path, [FRAME.header, FRAME.summary]));
  return rest;
}

/** A sentence that says where and how a file is damaged. */
export const describeDamage = (path: string, { kind, offset, message }: NonNullable<Scan["damage"]>): string =>
  `${path}: ${kind === "cut-short" ? "cut short or damaged" : "damaged"} at byte ${offset}: ${message}`;

function whole(path: string, { header, summary, runs, digest, damage }: Salvage): Receipt {
  if (damage) throw new BadInput(describeDamage(path, damage));
  return { ...header!, ...summary!, runs, digest };
}

function readFrames(path: string, types: number[]): Salvage {
  const parts: Omit<Salvage, keyof Scan> = { runs: [] };
  let open: Run | undefined;
  let previous: number | undefined;

  function take(type: number, content: unknown): void {
    const wrong = FRAME_CHECKS.get(type)!(content);
    if (wrong) throw new Error(wrong);

    if (type === FRAME.header) parts.header = content as ReceiptHeader;
    else if (type === FRAME.summary) parts.summary = content as ReceiptSummary;
    else if (type === FRAME.events) place(content as Event[], open!.events);
    else if (type === FRAME.run) {
      const { origin, clock, input } = content as RunStart;
      parts.runs.push((open = runOf([], { origin, clock, input, complete: false })));
    } else {
      const { schedule, complete, endTime, controls, secrets, ambient } = content as Run;
      Object.assign(open!, { schedule, complete, endTime, controls, secrets, ambient });
      open = undefined;
    }
  }

  const scan = scanFrames(path, new Set(types), (type, payload, offset) => {
    try {
      if (!SUCCESSORS.get(previous)!.includes(type)) throw new Error("its type is unknown or out of order");
      previous = type;
      if (payload) take(type, type === FRAME.events ? decodeEach(payload) : decode(payload));
    } catch (error) {
      throw new BadInput(`${path}: the frame at byte ${offset} is not valid: ${messageOf(error)}`);
    }
  });
  if (open) open.endTime = runOf(open.events).endTime;
  return { ...parts, ...scan };
}

function place(batch: Event[], events: Event[]): void {
  for (const event of batch) {
    if (event.id > events.length) throw new Error(`event ${events.length} is missing`);
    events[event.id] = event;
  }
}
