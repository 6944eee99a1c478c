import { type Event, type Run, VALUE_FIELDS } from "./events.js";
import { type SnapshotOptions, snapshot } from "./value/snapshot.js";

const TEXT_FIELDS = ["name", "actor", "target", "message", "source", "ambient"] as const;

/** A copy of an event in which the options have rewritten all of the user's values and words. */
export function rewriteEvent<E extends Event>(event: E, options: SnapshotOptions): E {
  const copy = { ...event } as Record<string, unknown>;
  const unbounded = { ...options, maxBytes: Infinity };
  for (const field of VALUE_FIELDS) if (field in copy) copy[field] = snapshot(copy[field], unbounded);
  for (const field of TEXT_FIELDS) {
    const isOurWord = field === "name" && (event.kind === "incident" || event.kind === "fault");
    if (field in copy && !isOurWord) copy[field] = snapshot(copy[field], unbounded);
  }
  return copy as E;
}

/** Replaces each `from` in the bytes. Returns the same buffer if there is none. */
export function replaceBytes(bytes: Buffer, from: Buffer, to: Buffer): Buffer {
  const parts: Buffer[] = [];
  let done = 0;
  for (let at = bytes.indexOf(from); at >= 0; at = bytes.indexOf(from, done)) {
    parts.push(bytes.subarray(done, at), to);
    done = at + from.length;
  }
  return done === 0 ? bytes : Buffer.concat([...parts, bytes.subarray(done)]);
}

/** Makes a run independent of its project's folder: stacks become relative, and any other mention is ambient. */
export function relocate(run: Run, root: string, rootUrl: string): Run {
  if (root.length < 2) return run;
  let mentioned = false;
  const options: SnapshotOptions = {
    errorField: (key, value) =>
      key === "stack" && typeof value === "string"
        ? value.replaceAll(`${rootUrl}/`, "").replaceAll(`${root}/`, "")
        : value,
    text(text) {
      mentioned ||= text.includes(root);
      return text;
    },
    bytes(bytes) {
      mentioned ||= bytes.includes(root);
      return bytes;
    },
  };
  const events = run.events.map((event) => rewriteEvent(event, options));
  const isNew = mentioned && !run.ambient.some(([, text]) => text === root);
  return { ...run, events, ambient: isNew ? [...run.ambient, ["project", root]] : run.ambient };
}
