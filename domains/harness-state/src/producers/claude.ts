/** Claude Code's hook events. Each runs in a process of its own. */
import { basename } from "node:path";
import type { Fields } from "../json.js";
import { hasExited, isStale, SCHEMA, type Sighting, type StoredRecord } from "../record/format.js";
import type { Owner } from "../record/next.js";
import { probe } from "../record/probe.js";
import type { Stored } from "../record/store.js";
import { claimIf, publish } from "../record/write.js";
import type { Seat } from "../seat.js";

/** Begins the token of a session that has no wrapper, in st2 too. */
const UNWRAPPED = "claude-session-";

/** What the event says of the seat, if anything. A subagent can put a prompt on the screen, and moves nothing else. */
export function claudeSighting(event: Fields): Sighting | undefined {
  return promptSighting(event) ?? (event.agent_id ? undefined : mainSighting(event));
}

function promptSighting({ hook_event_name: name, tool_name: tool }: Fields): Sighting | undefined {
  if (name === "Elicitation") return { state: "active", ask: "question", reason: "elicitation" };
  if (name !== "PermissionRequest") return undefined;
  return { state: "active", ask: tool === "AskUserQuestion" ? "question" : "permission", reason: "permissionRequest" };
}

function mainSighting(event: Fields): Sighting | undefined {
  switch (event.hook_event_name) {
    case "SessionStart":
      // Compaction starts the session again in the middle of a turn.
      return event.source === "compact" ? undefined : { state: "idle", reason: "sessionStart" };
    case "UserPromptSubmit":
    case "PreToolUse":
    case "PostToolUse":
    case "PermissionDenied":
    case "ElicitationResult":
      return { state: "active" };
    case "PostToolUseFailure":
      return { state: event.is_interrupt === true ? "idle" : "active" };
    case "Stop":
    case "StopFailure":
    case "Interrupt":
      return { state: "idle" };
    case "Notification":
      return event.notification_type === "idle_prompt" ? { state: "idle" } : undefined;
    case "SessionEnd":
      // After these, the same process starts another session.
      if (event.reason === "clear" || event.reason === "resume") return { state: "idle" };
      return { state: "ended", reason: "sessionEnd" };
    default:
      return undefined;
  }
}

/**
 * Whether a live process is proof enough that a stored state goes on. Rest and a prompt last until an event ends them.
 * Work can end with none, as on Esc, so only its own events keep it fresh.
 */
export const standsWithoutEvents = ({ state, blockedOn }: StoredRecord): boolean =>
  state !== "active" || blockedOn === "human";

/** Applies one event, under the wrapper's launch or else under Claude's own session. */
export async function takeHook(seat: Seat, event: Fields, wrapper?: Pick<Owner, "token" | "seq">): Promise<void> {
  const sighting = claudeSighting(event);
  if (!sighting) return;
  const token = wrapper?.token ?? UNWRAPPED + (typeof event.session_id === "string" ? event.session_id : "unnamed");
  const owner: Owner = { agent: basename(seat.folder), harness: "claude", token, seq: wrapper?.seq, ptySession: token };
  const starts = event.hook_event_name === "SessionStart";
  if (starts && !wrapper) {
    const claimed = await claimIf(seat, owner, (stored) => hasNoWrapper(seat, stored));
    if (!claimed) return;
    owner.seq = claimed.seq;
  }
  await publish(seat, owner, sighting, starts);
}

async function hasNoWrapper(seat: Seat, { kind, record }: Stored): Promise<boolean> {
  if (!record) return kind === "absent";
  if (record.schema !== SCHEMA) return false;
  if (record.incarnation === "" || record.incarnation.startsWith(UNWRAPPED) || hasExited(record)) return true;
  // A placeholder names no session, but our wrapper's pid file is named for its token.
  const liveness = await probe(seat, record.ptySession ?? record.incarnation);
  return liveness === "indeterminate" ? isStale(record, Date.now()) : liveness === "dead";
}
