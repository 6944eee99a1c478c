/** One thread of a Codex app-server, as its notifications tell it. The states have st2's names. */
import { type Fields, fields } from "../json.js";
import type { Sighting } from "../record/format.js";

/** `undefined`: the state proves nothing about work. */
const SIGHTINGS = {
  Idle: { state: "idle" },
  Active: { state: "active" },
  ActiveWithoutTurn: { state: "active", reason: "activeWithoutTurn" },
  ConflictingTurn: { state: "active", reason: "conflictingTurn" },
  Review: { state: "active", reason: "review" },
  Compaction: { state: "active", reason: "compaction" },
  WaitingOnApproval: { state: "active", ask: "permission", reason: "waitingOnApproval" },
  WaitingOnUserInput: { state: "active", ask: "question", reason: "waitingOnUserInput" },
  TerminalError: { state: "ended", reason: "systemError" },
  AwaitingStatus: undefined,
  NotLoaded: undefined,
  SystemError: undefined,
  UnknownStatus: undefined,
} as const satisfies Record<string, Sighting | undefined>;

type CodexState = keyof typeof SIGHTINGS;

export interface Thread {
  state: CodexState;
  /** The turn that is believed to be running. */
  turn?: unknown;
}

export const UNSEEN: Thread = { state: "AwaitingStatus" };

export const codexSighting = ({ state }: Thread): Sighting | undefined => SIGHTINGS[state];

const among = ({ state }: Thread, ...states: CodexState[]): boolean => states.includes(state);

const working = ({ turn }: Thread): Thread => ({ turn, state: turn === undefined ? "ActiveWithoutTurn" : "Active" });

/** The thread after a `ThreadStatus`. */
export function afterStatus(thread: Thread, { type, activeFlags = [] }: Fields): Thread {
  if (type === "idle") return { state: "Idle" };
  if (type === "notLoaded") return { state: "NotLoaded" };
  if (type === "systemError") return among(thread, "TerminalError") ? thread : { state: "SystemError" };
  if (type !== "active" || !Array.isArray(activeFlags)) return { state: "UnknownStatus" };
  if (activeFlags.includes("waitingOnApproval")) return { ...thread, state: "WaitingOnApproval" };
  if (activeFlags.includes("waitingOnUserInput")) return { ...thread, state: "WaitingOnUserInput" };
  // A new flag may be a new way to wait for a person.
  if (activeFlags.length > 0) return { ...thread, state: "UnknownStatus" };
  return among(thread, "Review", "Compaction", "ConflictingTurn") ? thread : working(thread);
}

/** The thread after a notification, or `undefined` for one that says nothing of its state. */
export function afterNotification(thread: Thread, method: unknown, params: Fields): Thread | undefined {
  const turn = fields(params.turn).id;
  const otherTurn = thread.turn !== undefined && thread.turn !== turn;
  switch (method) {
    case "thread/status/changed":
      return afterStatus(thread, fields(params.status));
    case "thread/closed":
      return { state: "NotLoaded" };
    case "turn/started":
      if (among(thread, "WaitingOnApproval", "WaitingOnUserInput", "UnknownStatus")) return { ...thread, turn };
      return { turn, state: otherTurn ? "ConflictingTurn" : "Active" };
    case "turn/completed":
      if (among(thread, "SystemError")) return { state: "TerminalError" };
      if (among(thread, "TerminalError", "ConflictingTurn", "NotLoaded", "UnknownStatus")) return thread;
      if (!otherTurn) return { state: "Idle" };
      return codexSighting(thread)?.ask ? thread : { ...thread, state: "ConflictingTurn" };
    case "item/started":
    case "item/completed":
      return afterItem(thread, fields(params.item).type, method === "item/completed");
    default:
      return undefined;
  }
}

function afterItem(thread: Thread, type: unknown, completed: boolean): Thread | undefined {
  if (!among(thread, "AwaitingStatus", "Active", "ActiveWithoutTurn", "Review", "Compaction")) return undefined;
  if (type === "enteredReviewMode") return { ...thread, state: "Review" };
  if (type === "exitedReviewMode" && among(thread, "Review")) return working(thread);
  if (type === "contextCompaction") return completed ? working(thread) : { ...thread, state: "Compaction" };
  return undefined;
}
