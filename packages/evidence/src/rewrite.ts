import { pathToFileURL } from "node:url";
import { type Event, type Run, VALUE_FIELDS } from "./events.js";
import { type SnapshotOptions, snapshot } from "./value/snapshot.js";

const NAME_FIELDS = ["name", "actor", "target", "source"] as const;
const OTHER_FIELDS = [...VALUE_FIELDS, "message", "ambient", "access"] as const;

/** A copy of an event in which the options have rewritten all of the user's values, and `inNames` its names. */
export function rewriteEvent<E extends Event>(event: E, options: SnapshotOptions, inNames = options): E {
  const copy = { ...event } as Record<string, unknown>;
  const unbounded = { ...options, maxBytes: Infinity };
  for (const field of OTHER_FIELDS) if (field in copy) copy[field] = snapshot(copy[field], unbounded);
  for (const field of NAME_FIELDS) {
    const isOurWord = field === "name" && (event.kind === "incident" || event.kind === "fault");
    if (field in copy && !isOurWord) copy[field] = snapshot(copy[field], inNames);
  }
  return copy as E;
}

/** Makes a run independent of its project's folder: stacks become relative, and any other mention is ambient. */
export function relocate(run: Run, root: string): Run {
  if (root.length < 2) return run;
  const rootUrl = pathToFileURL(root).href;
  // In a URL the folder `my app` is spelt `my%20app`.
  const spellings = [...new Set([root, rootUrl.replace(/^file:\/\//, "")])];
  const mentioned = new Set<string>();
  const notice = <T extends string | Buffer>(content: T): T => {
    for (const spelling of spellings) if (content.includes(spelling)) mentioned.add(spelling);
    return content;
  };
  let stacks = 0;
  const options: SnapshotOptions = {
    errorField(key, value) {
      if (key !== "stack" || typeof value !== "string") return value;
      stacks++;
      return value.replaceAll(`${rootUrl}/`, "").replaceAll(`${root}/`, "");
    },
    text: notice,
    bytes: notice,
  };
  // Few events have a stack, and a long run should not be held twice.
  const events = run.events.map((event) => {
    const before = stacks;
    const copy = rewriteEvent(event, options);
    return stacks === before ? event : copy;
  });
  for (const [, text] of run.ambient) mentioned.delete(text);
  return {
    ...run,
    events,
    ambient: [...run.ambient, ...[...mentioned].map((text): [string, string] => ["project", text])],
  };
}
