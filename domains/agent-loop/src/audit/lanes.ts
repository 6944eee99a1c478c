/** What the rules need of a lane's own rollout. It holds none of the lane's text, and becomes one event of the root's. */
import type { Event, Run } from "inquest";
import { sha256 } from "inquest/judge";
import { fieldsOf, resumedBy } from "./reading/work.js";
import { settingsOf, timeoutOf } from "./reading/settings.js";
import { type Call, callsOf, type LaneCall, type LaneRecord, timedOut } from "./steps.js";
import { stepsOfLane } from "./timeline.js";

const payloadOf = (event: Event | undefined): Record<string, unknown> =>
  fieldsOf(event?.kind === "observation" && fieldsOf(event.value)["payload"]);

const itemsOf = (events: Event[]): [Event, Record<string, unknown>][] =>
  events
    .filter(({ name }) => name === "event_msg/item_completed")
    .map((event) => [event, fieldsOf(payloadOf(event)["item"])]);

/** A child's place in its tree, from the payload of its `session_meta`. */
export function spawnOf(session: Record<string, unknown>): Record<string, unknown> {
  return { ...fieldsOf(fieldsOf(fieldsOf(session["source"])["subagent"])["thread_spawn"]), ...session };
}

export function laneRecordOf(file: string, { events, complete }: Run): LaneRecord {
  const { id, agent_path, agent_role } = spawnOf(payloadOf(events.find(({ name }) => name === "session")));
  const own = events.slice(firstOwnEvent(events, agent_path));
  const type = String(agent_role ?? "default");
  const turns = own.filter(({ name }) => name === "turn_context");
  const edit =
    type === "reviewer" &&
    itemsOf(own).find(([, item]) => item["type"] === "FileChange" && item["status"] === "completed");
  return {
    file,
    thread: String(id),
    path: String(agent_path),
    type,
    complete,
    turns: turns.map((event) => ({ line: event.start, ...settingsOf(payloadOf(event)) })),
    calls: callsOf({ steps: stepsOfLane(own) }).map(laneCallOf),
    ...(edit && { editedAt: edit[0].start }),
  };
}

/** A lane that forked its parent's turns repeats them, up to the turn in which it gets its task. */
function firstOwnEvent(events: Event[], path: unknown): number {
  const task = events.findIndex((event) => event.name === "mail" && payloadOf(event)["recipient"] === path);
  return Math.max(
    0,
    events.slice(0, Math.max(task, 0)).findLastIndex(({ name }) => name === "turn-start"),
  );
}

function laneCallOf(call: Call): LaneCall {
  const { event, tool, work } = call;
  return {
    line: event.start,
    tool,
    input: sha256(JSON.stringify(event.input ?? null)).slice(0, 8),
    timeoutMs: timeoutOf(call),
    sleepMs: work.sleepMs,
    resumes: resumedBy(tool, event.input, work),
    timedOut: tool === "wait_agent" && timedOut(call),
  };
}

/** The ids of the threads that a transcript's spawns started. */
export function threadsStartedIn(events: Event[]): string[] {
  const spawns = events.flatMap((event, at) =>
    event.kind === "action" && event.name === "spawn_agent" ? { event, at } : [],
  );
  return spawns.flatMap(({ event, at }) => {
    const during = events.slice(at, at + (event.end ?? event.start) - event.start);
    return itemsOf(during).flatMap(([, { agent_thread_id: id }]) => (typeof id === "string" ? id : []));
  });
}
