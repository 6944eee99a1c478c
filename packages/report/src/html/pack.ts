/** Turns receipts into the values that the page reads. */
import { gzipSync } from "node:zlib";
import { type ClaimResult, type Event, type Receipt, type Run } from "#evidence";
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
import { tellingEvents } from "../story/excerpt.js";
import { isOperation, labelOf, outcomeOf } from "../story/label.js";
import { orderOf } from "../story/order.js";
import { stepsOf } from "../story/steps.js";
import { briefText } from "../value/text.js";
import { fieldOf, fieldsOf } from "./fields.js";
import type { Field, Mark, Packed, Page, PageClaim, PageReceipt, PageRun, PageStep } from "./page/model.js";

const LABEL_ROOM = 60;
const EXCERPT_EVENTS = 40;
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
    return {
      name: oneLine(receipt.name),
      verdict: receipt.verdict,
      ancestor: at >= asked.length,
      origin: oneLine(originOf(receipt)),
      path: oneLine(path),
      digest: receipt.digest,
      extent: extentOf(receipt),
      notes: notesOf(result).map(printable),
      command: commandFor(result),
      claims: receipt.claims.map((claim) => packClaim(claim, receipt)),
      runs: receipt.runs.map((run, index) => packRun(run, titleOfRun(receipt.runs, index), pack)),
      parents,
      diverged: replayed === undefined ? undefined : pairOf(receipt, all[replayed]!.receipt, replayed),
    };
  });
  const page: Page = { totals: totalsOf(asked.map(({ receipt }) => receipt)), receipts };
  return packed.set("page", compress(page));
}

/** A replay keeps its runs in its own order, so the one that diverged is known by where its input came from. */
function pairOf({ divergence, runs }: Receipt, parent: Receipt, position: number): PageReceipt["diverged"] {
  const { seed, index } = parent.runs[divergence?.run ?? -1]?.origin ?? {};
  const own = runs.findIndex(({ origin }) => origin.seed === seed && origin.index === index);
  return own < 0 ? undefined : { receipt: position, run: divergence!.run, own };
}

function packClaim(claim: ClaimResult, receipt: Receipt): PageClaim {
  const run = runOfClaim(receipt, claim);
  return {
    name: oneLine(claim.name),
    verdict: claim.verdict,
    reason: oneLine(claim.reason),
    message: printable(claim.message),
    evidence: evidenceOf(claim, receipt),
    expected: isExpected(claim, receipt),
    run: run && claim.run,
    cites: claim.cites,
    telling: run && claim.cites.length > 0 ? tellingEvents(run, [claim], EXCERPT_EVENTS) : [],
    order: run && orderOf(claim, run),
  };
}

function packRun(run: Run, title: string, pack: Pack): PageRun {
  const { events, clock, input } = run;
  const marks: PageRun["marks"] = [];
  for (let from = 0; from < events.length; from += PART_EVENTS) {
    marks.push(pack(events.slice(from, from + PART_EVENTS).map(markOf)));
  }
  return {
    title,
    clock,
    input:
      input === undefined
        ? undefined
        : { title: inputTitle(run), brief: briefText(input, LABEL_ROOM), fields: pack([fieldOf("Value", input)]) },
    marks,
    steps: pack(stepsOf(run, events).map(({ event, part, nested }): PageStep => [event.id, part, nested])),
    details: packDetails(events, pack),
  };
}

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

function markOf(event: Event): Mark {
  const { id, kind, start, time } = event;
  const source = event.source && oneLine(event.source);
  const mark = { id, kind, actor: oneLine(event.actor), label: labelOf(event, LABEL_ROOM), start, time, source };
  if (!isOperation(event)) return mark;
  const { outcome, effect, end, endTime } = event;
  return Object.assign(mark, { outcome, result: outcomeOf(event, LABEL_ROOM), effect, end, endTime });
}
