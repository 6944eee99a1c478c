import { createHash } from "node:crypto";
import type { Event, Run } from "./events.js";
import type { RawHeaders } from "./http.js";
import { rewriteEvent } from "./rewrite.js";
import { renumbering } from "./secrets/placeholders.js";
import { Substitutions } from "./substitutions.js";
import { bytesOf } from "./value/built-ins.js";
import { encode, Encoder } from "./value/codec.js";
import { snapshot, type SnapshotOptions } from "./value/snapshot.js";

/** undici gives the two ports of a broken connection in `socket`, and `pg` the size of the server's message in `length`. */
const AMBIENT_ERROR_FIELDS = new Set(["stack", "port", "pid", "socket", "length"]);
/** PostgreSQL explains a conflict by process ids, transaction ids and the places of rows on disk. */
const POSTGRES_CONFLICT = /^(?:Process \d+ waits for|Reason code: |while .* tuple \(\d+,\d+\))/m;
const AMBIENT_HEADER = /^date$/i;
/** These are worked out from a body, so they change with the ambient text or the secret in it. */
const AMBIENT_OR_DERIVED_HEADER = /^(?:date|content-length|etag)$/i;

const BATCH_BYTES = 2 ** 12;

const IO_VALUES = new Set(["input", "output", "error"]);

const isAmbientField = (key: string, value: unknown): boolean =>
  AMBIENT_ERROR_FIELDS.has(key) ||
  ((key === "detail" || key === "where") && typeof value === "string" && POSTGRES_CONFLICT.test(value));

/** SHA-256, in hex. */
export const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

/** A digest of what a run did, less its ambient facts. A replay gives the same one in any process or folder. */
export function evidenceDigest(run: Run): string {
  const hash = createHash("sha256").update(encode([run.input, run.complete]));
  const essence = essenceOf(run);
  const batch = new Encoder();
  for (const event of run.events) if (batch.add(essence(event)).size >= BATCH_BYTES) hash.update(batch.take());
  return hash.update(batch.take()).digest("hex");
}

/** The id of the first event at which two runs differ, ambient facts aside. */
export function firstDifference(a: Run, b: Run): number | undefined {
  const [inA, inB] = [essenceOf(a), essenceOf(b)];
  const shared = Math.min(a.events.length, b.events.length);
  for (let id = 0; id < shared; id++)
    if (!Buffer.from(encode(inA(a.events[id]!))).equals(encode(inB(b.events[id]!)))) return id;
  return a.events.length === b.events.length ? undefined : shared;
}

function essenceOf(run: Run): (event: Event) => unknown {
  const labels = new Substitutions();
  for (const [label, text] of run.ambient) labels.add(text, `⟦${label}⟧`);
  const isRewritten = run.ambient.length > 0 || run.secrets > 0;
  const numbers = renumbering();
  const rewriting: SnapshotOptions = {
    text: (text) => numbers.text(labels.text(text)),
    bytes: (bytes) => numbers.bytes(labels.bytes(bytes)),
  };
  const options: SnapshotOptions = {
    ...(isRewritten ? rewriting : undefined),
    errorField: (key, value) => (isAmbientField(key, value) ? undefined : value),
  };
  const unbounded = { ...options, maxBytes: Infinity };
  const left = new Set([
    "source",
    "ambient",
    "access",
    "inferred",
    ...(run.clock === "virtual" ? [] : ["time", "endTime"]),
  ]);
  let [names, kept]: [string[], string[]] = [[], []];

  /** A long history has millions of events of one shape, so the order of their fields is worked out once. */
  function fieldsOf(event: Event): string[] {
    const own = Object.keys(event);
    if (own.length !== names.length || own.some((name, at) => name !== names[at])) {
      [names, kept] = [own, own.filter((name) => !left.has(name)).sort()];
    }
    return kept;
  }

  return (recorded) => {
    const event = isRewritten ? rewriteEvent(recorded, options) : recorded;
    const fields: [string, unknown][] = [];
    for (const name of fieldsOf(event)) {
      const held = (event as unknown as Record<string, unknown>)[name];
      // Ids and temporary names in it differ from run to run, and nobody asked to have them recorded.
      if (held === undefined || ("io" in event && IO_VALUES.has(name))) continue;
      const value = typeof held === "object" && event === recorded ? snapshot(held, unbounded) : held;
      if ((name === "input" || name === "output") && "via" in event && event.via === "http") dropAmbientHeaders(value);
      fields.push([name, value]);
    }
    return fields;
  };
}

function dropAmbientHeaders(message: unknown): void {
  const http = message as { headers?: RawHeaders; body?: unknown } | undefined;
  if (!Array.isArray(http?.headers)) return;
  const hasLabel = ArrayBuffer.isView(http.body) && bytesOf(http.body).includes("⟦");
  const dropped = hasLabel ? AMBIENT_OR_DERIVED_HEADER : AMBIENT_HEADER;
  http.headers = http.headers.filter((pair) => !dropped.test(String(pair?.[0])));
}
