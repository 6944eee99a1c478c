/** Claude Code's hook events. Each runs in a process of its own. */
import { basename } from "node:path";
import type { Fields } from "../json.js";
import { isLastWord, isStale, SCHEMA, type Sighting } from "../record/format.js";
import type { Owner } from "../record/next.js";
import { probe } from "../record/probe.js";
import type { Stored } from "../record/store.js";
import { claimIf, publish } from "../record/write.js";
import type { Seat } from "../seat.js";

/** Begins the token of a session that has no wrapper, in st2 too. */
const UNWRAPPED = "claude-session-";

/** What the event says of the main conversation, if anything. */
export function claudeSighting(event: Fields): Sighting | undefined {
  if (event.agent_id) return undefined;
  switch (event.hook_event_name) {
    case "SessionStart":
      // Compaction starts the session again in the middle of a turn.
      return event.source === "compact" ? undefined : { state: "idle", reason: "sessionStart" };
    case "UserPromptSubmit":
    case "PreToolUse":
    case "PostToolUse":
      return { state: "active" };
    case "PermissionRequest": {
      const ask = event.tool_name === "AskUserQuestion" ? "question" : "permission";
      return { state: "active", ask, reason: "permissionRequest" };
    }
    case "Stop":
    case "StopFailure":
      return { state: "idle" };
    default:
      return undefined;
  }
}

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
  if (record.incarnation === "" || record.incarnation.startsWith(UNWRAPPED) || isLastWord(record)) return true;
  // A placeholder names no session, but our wrapper's pid file is named for its token.
  const liveness = await probe(seat, record.ptySession ?? record.incarnation);
  return liveness === "indeterminate" ? isStale(record, Date.now()) : liveness === "dead";
}
