import { createHash } from "node:crypto";
import type { Event, Run } from "./events.js";
import type { RawHeaders } from "./http.js";
import { replaceBytes, rewriteEvent } from "./rewrite.js";
import { encode } from "./value/codec.js";
import type { SnapshotOptions } from "./value/snapshot.js";

const AMBIENT_ERROR_FIELDS = new Set(["stack", "port", "pid"]);
const AMBIENT_HEADERS = new Set(["date"]);

/** SHA-256, in hex. */
export const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

/** A digest of what a run did, less its ambient facts. A replay gives the same one in any process or folder. */
export function evidenceDigest(run: Run): string {
  const hash = createHash("sha256").update(encode([run.input, run.complete]));
  const essence = essenceOf(run);
  for (const event of run.events) hash.update(essence(event));
  return hash.digest("hex");
}

/** The id of the first event at which two runs differ, ambient facts aside. */
export function firstDifference(a: Run, b: Run): number | undefined {
  const [inA, inB] = [essenceOf(a), essenceOf(b)];
  const shared = Math.min(a.events.length, b.events.length);
  for (let id = 0; id < shared; id++) if (!Buffer.from(inA(a.events[id]!)).equals(inB(b.events[id]!))) return id;
  return a.events.length === b.events.length ? undefined : shared;
}

function essenceOf(run: Run): (event: Event) => Buffer {
  const labels = run.ambient
    .map(([label, text]) => [text, `⟦${label}⟧`] as const)
    .sort(([a], [b]) => b.length - a.length);
  const options: SnapshotOptions = {
    errorField: (key, value) => (AMBIENT_ERROR_FIELDS.has(key) ? undefined : value),
    text: (text) => labels.reduce((result, [from, to]) => result.replaceAll(from, () => to), text),
    bytes: (bytes) => labels.reduce((all, [from, to]) => replaceBytes(all, Buffer.from(from), Buffer.from(to)), bytes),
  };
  return (event) => {
    const fields = new Map<string, unknown>(Object.entries(rewriteEvent(event, options)));
    for (const key of run.clock === "real" ? ["time", "endTime"] : []) fields.delete(key);
    fields.delete("source");
    fields.delete("ambient");
    if (fields.get("via") === "http") for (const key of ["input", "output"]) dropAmbientHeaders(fields.get(key));
    return encode([...fields].filter(([, value]) => value !== undefined).sort(([a], [b]) => (a < b ? -1 : 1)));
  };
}

function dropAmbientHeaders(message: unknown): void {
  const http = message as { headers?: RawHeaders } | undefined;
  if (Array.isArray(http?.headers))
    http.headers = http.headers.filter(([name]) => !AMBIENT_HEADERS.has(name.toLowerCase()));
}
