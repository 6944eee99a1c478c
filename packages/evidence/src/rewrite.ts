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

/** Makes a run independent of its project's folder: stacks become relative, and any other mention is ambient. */
export function relocate(run: Run, root: string, rootUrl: string): Run {
  if (root.length < 2) return run;
  // In a URL the folder `my app` is spelt `my%20app`.
  const spellings = [...new Set([root, rootUrl.replace(/^file:\/\//, "")])];
  const mentioned = new Set<string>();
  const notice = <T extends string | Buffer>(content: T): T => {
    for (const spelling of spellings) if (content.includes(spelling)) mentioned.add(spelling);
    return content;
  };
  const options: SnapshotOptions = {
    errorField: (key, value) =>
      key === "stack" && typeof value === "string"
        ? value.replaceAll(`${rootUrl}/`, "").replaceAll(`${root}/`, "")
        : value,
    text: notice,
    bytes: notice,
  };
  const events = run.events.map((event) => rewriteEvent(event, options));
  for (const [, text] of run.ambient) mentioned.delete(text);
  return {
    ...run,
    events,
    ambient: [...run.ambient, ...[...mentioned].map((text): [string, string] => ["project", text])],
  };
}
