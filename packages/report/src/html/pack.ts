/** Turns receipts into the values that the page reads. */
import { gzipSync } from "node:zlib";
import { type ClaimResult, type Event, gate, type Receipt, type Run } from "#evidence";
import { absenceOf } from "../ancestry.js";
import {
  commandFor,
  evidenceOf,
  extentOf,
  inputTitle,
  isExpected,
  notesOf,
  originOf,
  type Reported,
  runOfClaim,
  titleOfRun,
  totalsOf,
} from "../facts.js";
import { oneLine, printable } from "../printable.js";
import { causeOf, type CauseStory } from "../story/cause.js";
import { distinctLabels } from "../story/distinct.js";
import { causeEvents, tellingEvents } from "../story/excerpt.js";
import { isOperation, outcomeOf } from "../story/label.js";
import { orderOf } from "../story/order.js";
import { type Step, stepsOf } from "../story/steps.js";
import { tableOf } from "../story/table.js";
import { briefText } from "../value/text.js";
import { differenceOf } from "./difference.js";
import { fieldOf, fieldsOf } from "./fields.js";
import { captionOf } from "./page/layout.js";
import type { Field, Mark, Packed, Page, PageCause, PageClaim, PageReceipt, PageRun, PageStep } from "./page/model.js";

const LABEL_ROOM = 60;
/** A list wraps its rows, so it has more. */
const LIST_ROOM = 120;
const EXCERPT_EVENTS = 40;
const TABLE_ROWS = 200;
const PART_EVENTS = 10_000;
const PART_LENGTH = 2 ** 20;

type Pack = <T>(value: T) => Packed<T>;

/** Each packed value by its name, gzipped and in base64. The one named `page` refers to the others. */
export function packReceipts(asked: readonly Reported[], ancestors: readonly Reported[]): Map<string, string> {
  const packed = new Map<string, string>();
  const compress = (value: unknown): string => gzipSync(JSON.stringify(value), { level: 3 }).toString("base64");
  const pack: Pack = (value) => packed.set(String(packed.size), compress(value)).size - 1;
  const all = [...asked, ...ancestors];
  const positions = new Map(all.map(({ receipt }, at) => [receipt.digest, at]));

  const receipts = all.map((result, at): PageReceipt => {
    const { receipt, path } = result;
    const parents = receipt.parents.map((parent) => ({
      relation: parent.relation,
      digest: oneLine(parent.digest),
      receipt: positions.get(parent.digest),
      absence: absenceOf(parent),
    }));
    const replayed = parents.find(({ relation }) => relation === "replay-of")?.receipt;
    const diverged = replayed === undefined ? undefined : pairOf(receipt, all[replayed]!.receipt, replayed);
    // The page says where it diverged in its own numbers.
    const notes = notesOf(diverged ? { ...result, receipt: { ...receipt, divergence: undefined } } : result);
    return {
      name: oneLine(receipt.name),
      verdict: receipt.verdict,
      standing: receipt.verdict === "FAIL" && gate(receipt) === "PASS" ? "known" : gate(receipt),
      ancestor: at >= asked.length,
      origin: oneLine(originOf(receipt)),
      path: oneLine(path),
      digest: receipt.digest,
      extent: extentOf(receipt),
      notes: notes.map(printable),
      command: commandFor(result),
      claims: receipt.claims.map((claim) => packClaim(claim, receipt)),
      runs: receipt.runs.map((run, index) => packRun(run, titleOfRun(receipt, index), pack)),
      parents,
      diverged,
    };
  });
  const page: Page = { totals: totalsOf(asked.map(({ receipt }) => receipt)), receipts };
  return packed.set("page", compress(page));
}

/** A replay keeps its runs in its own order, so the one that diverged is known by where its input came from. */
function pairOf({ divergence, runs }: Receipt, parent: Receipt, position: number): PageReceipt["diverged"] {
  const { seed, index } = parent.runs[divergence?.run ?? -1]?.origin ?? {};
  const own = runs.findIndex(({ origin }) => origin.seed === seed && origin.index === index);
  if (own < 0) return undefined;
  const { run, message } = divergence!;
  const difference = differenceOf(parent.runs[run]!, runs[own]!);
  return { receipt: position, run, own, message: printable(message), difference };
}

function packClaim(claim: ClaimResult, receipt: Receipt): PageClaim {
  const run = runOfClaim(receipt, claim);
  const cause = causeOf(receipt, claim);
  const telling = run && claim.cites.length > 0 ? tellingEvents(run, [claim], EXCERPT_EVENTS) : [];
  return {
    name: oneLine(claim.name),
    verdict: claim.verdict,
    reason: oneLine(claim.reason),
    message: printable(claim.message),
    evidence: evidenceOf(claim, receipt),
    expected: isExpected(claim, receipt),
    run: run && claim.run,
    cites: claim.cites,
    telling: cause ? causeEvents(run!, cause.named, claim.cites, EXCERPT_EVENTS) : telling,
    cause: cause && { ...cause, passing: packPassing(cause, claim, receipt) },
    table: tableOf(claim, TABLE_ROWS),
    order: run && orderOf(claim, run),
  };
}

/** The passing run is told by the race, and by its own events of the names that the failure cites. */
function packPassing({ passing }: CauseStory, { run, cites }: ClaimResult, { runs }: Receipt): PageCause["passing"] {
  const titleOf = ({ kind, actor, name }: Event): string => `${kind}\0${actor}\0${name}`;
  const cited = new Set(cites.flatMap((id) => runs[run!]!.events[id] ?? []).map(titleOf));
  const { events } = runs[passing.run]!;
  const alike = events.filter((event) => event.kind !== "call" && cited.has(titleOf(event))).map(({ id }) => id);
  return { ...passing, telling: causeEvents(runs[passing.run]!, passing.race, alike, EXCERPT_EVENTS) };
}

function packRun(run: Run, title: string, pack: Pack): PageRun {
  const { events, clock, input } = run;
  const marks: PageRun["marks"] = [];
  for (let from = 0; from < events.length; from += PART_EVENTS) {
    marks.push(pack(marksOf(events.slice(from, from + PART_EVENTS))));
  }
  return {
    title,
    clock,
    input:
      input === undefined
        ? undefined
        : { title: inputTitle(run), brief: briefText(input, LABEL_ROOM), fields: pack([fieldOf("Value", input)]) },
    marks,
    steps: pack(stepsOf(run, events).map(packStep)),
    details: packDetails(events, pack),
  };
}

const packStep = ({ event, part, nested, asides }: Step): PageStep =>
  asides ? [event.id, part, nested, asides.join("; ")] : [event.id, part, nested];

function packDetails(events: readonly Event[], pack: Pack): PageRun["details"] {
  const details: PageRun["details"] = [];
  for (let next = 0; next < events.length;) {
    const first = next;
    const part: Field[][] = [];
    for (let length = 0; length < PART_LENGTH && part.length < PART_EVENTS && next < events.length;) {
      const fields = fieldsOf(events[next++]!);
      for (const { text = "", bytes = "" } of fields) length += text.length + bytes.length;
      part.push(fields);
    }
    details.push([first, pack(part)]);
  }
  return details;
}

function marksOf(events: readonly Event[]): Mark[] {
  const labels = distinctLabels(events, LABEL_ROOM);
  const marks = events.map((event) => markOf(event, labels.get(event)!));
  const cut = [...marks.keys()].filter((at) => captionOf(marks[at]!).includes("…"));
  const longer = distinctLabels(
    cut.map((at) => events[at]!),
    LIST_ROOM,
  );
  for (const at of cut) {
    const event = events[at]!;
    marks[at]!.long = {
      label: longer.get(event)!,
      result: isOperation(event) ? outcomeOf(event, LIST_ROOM) : undefined,
    };
  }
  return marks;
}

function markOf(event: Event, label: string): Mark {
  const { id, kind, start, time } = event;
  const source = event.source && oneLine(event.source);
  const mark = { id, kind, actor: oneLine(event.actor), label, start, time, source };
  if (!isOperation(event)) return mark;
  const { outcome, effect, end, endTime } = event;
  return Object.assign(mark, { outcome, result: outcomeOf(event, LABEL_ROOM), effect, end, endTime });
}
