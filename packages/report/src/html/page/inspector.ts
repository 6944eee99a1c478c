import { append, type Child, type Element, fill, h } from "./dom.js";
import { captionOf } from "./layout.js";
import type { Field, Mark, PageRun } from "./model.js";
import { counted, duration } from "./numbers.js";
import { fromBase64, loadFields, unpack } from "./unpack.js";

export interface Inspector {
  element: Element;
  showEvent(run: PageRun, mark: Mark): void;
  showInput(input: NonNullable<PageRun["input"]>): void;
}

const TEXT_PAGE = 50_000;
const BYTE_PAGE = 4096;
const BYTES_IN_LINE = 8;

/** The panel that shows all of one event. */
export function inspector(): Inspector {
  const heading = h("h2", {}, "Event");
  const body = h(
    ".body",
    { attributes: { tabindex: 0, id: "inspector" } },
    h("p.hint", {}, "Choose an event to see all of it."),
  );
  const element = h(
    "section.panel.inspector",
    { attributes: { "aria-label": "The chosen event" } },
    h("header", {}, heading),
    body,
  );
  let latest: unknown;

  async function show(title: string, facts: Child, loading: Promise<Field[]>): Promise<void> {
    latest = loading;
    const fields = await loading;
    if (latest !== loading) return;
    fill(heading, [title]);
    fill(body, [facts, ...fields.flatMap(drawField)]);
    body.scrollTop = 0;
  }
  return {
    element,
    showEvent: (run, mark) =>
      void show(`#${mark.id} ${captionOf(mark)}`, drawFacts(mark, run), loadFields(run, mark.id)),
    showInput: ({ title, fields }) => void show(title, undefined, unpack(fields)),
  };
}

function drawFacts({ kind, actor, outcome, time, endTime, end, source }: Mark, { clock }: PageRun): Element {
  const until = endTime === undefined || endTime === time ? "" : ` to ${duration(endTime)}`;
  const facts = {
    [kind]: `by ${actor}`,
    outcome: outcome && `${outcome}${outcome === "unknown" ? ": it may take effect at any later time" : ""}`,
    time: clock !== "none" && `${duration(time)}${outcome && end === undefined ? ", never answered" : until}`,
    source,
  };
  const rows = Object.entries(facts).flatMap(([name, text]) => (text ? [h("dt", {}, name), h("dd", {}, text)] : []));
  return h("dl", {}, ...rows);
}

function drawField({ title, text, bytes: base64 }: Field): Child[] {
  const bytes = base64 === undefined ? undefined : fromBase64(base64);
  const asText = text !== undefined && paged(text.length, TEXT_PAGE, "character", (from, to) => text.slice(from, to));
  const asHex = bytes?.length
    ? paged(bytes.length, BYTE_PAGE, "byte", (from, to) => hexDump(bytes, from, to))
    : undefined;
  return [
    h("h3", {}, bytes ? `${title} · ${counted(bytes.length, "byte")}` : title),
    bytes?.length !== 0 && asText,
    asText && asHex ? h("details", {}, h("summary", {}, "As bytes"), asHex) : asHex,
  ];
}

/** A browser stalls on megabytes of text, so it gets a page at a time, each twice the last. */
function paged(length: number, page: number, unit: string, part: (from: number, to: number) => string): Element {
  const text = h("pre");
  const element = h(".value");
  function showUpTo(from: number, to: number): void {
    append(text, [part(from, Math.min(to, length))]);
    const more = h("button", { click: () => showUpTo(to, 2 * to) }, `Show more (${counted(length - to, unit)} left)`);
    fill(element, [text, to < length && more]);
  }
  showUpTo(0, page);
  return element;
}

function hexDump(bytes: Uint8Array, from: number, to: number): string {
  let dump = "";
  for (let at = from; at < to; at += BYTES_IN_LINE) {
    const line = [...bytes.subarray(at, Math.min(at + BYTES_IN_LINE, to))];
    const hex = line.map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
    const letters = line.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·")).join("");
    dump += `${at.toString(16).padStart(8, "0")}  ${hex.padEnd(3 * BYTES_IN_LINE)} ${letters}\n`;
  }
  return dump;
}
