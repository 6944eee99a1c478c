/** The Stop hook's logic. It touches nothing itself, so the simulation runs the very same code. */
import { type RolloutEntry, rolloutEntry, type RolloutSession } from "inquest/rollout";
import { closeoutFlaw, type FileState, isPaused, SECTIONS } from "../endings.js";
import { afterEntry, type Arming } from "./launch-state.js";

export const MOST_HOLDS = 3;

/** The part of Codex's `StopCommandInput` that the hook reads. */
export interface StopRequest {
  agent_id?: string | null;
  cwd: string;
  last_assistant_message?: string | null;
  stop_hook_active?: boolean;
}

/** What the hook keeps from one call to the next. */
export interface Memory {
  arming: Arming;
  /** Holds in a row in the current chain, with no tool call between them. */
  holds: number;
}

export const NO_MEMORY: Memory = { arming: {}, holds: 0 };

export type Decision =
  | { hold: true; reason: string }
  | { hold: false; because: "lane" | "no-launch" | "closeout" | "paused" }
  | { hold: false; because: "gave-up"; incident: string };

export interface HookIo {
  /** The transcript's lines since the last call. Those that bear on neither arming nor the count may be left out. */
  newLines: Iterable<string>;
  /** The same, of the history that a session takes over after an edit or a fork. */
  inherited(session: RolloutSession): Iterable<RolloutEntry>;
  fileState(path: string): FileState | undefined;
}

/** Whether the turn may end, and what to remember. */
export function decide(request: StopRequest, memory: Memory, io: HookIo): [Decision, Memory] {
  let { arming } = memory;
  let holds = request.stop_hook_active === true ? memory.holds : 0;
  for (const line of io.newLines) {
    const entry = rolloutEntry(line);
    const startsRoot = entry?.kind === "session" && arming.child === undefined && !entry.value.child;
    arming = afterEntry(arming, entry, request.cwd);
    if (startsRoot) for (const earlier of io.inherited(entry.value)) arming = afterEntry(arming, earlier, request.cwd);
    if (entry?.kind === "call") holds = 0;
  }
  const decision = decisionOn(request, arming, holds, io);
  return [decision, { arming, holds: decision.hold ? holds + 1 : 0 }];
}

function decisionOn(request: StopRequest, { child, launch }: Arming, holds: number, io: HookIo): Decision {
  if (request.agent_id || child) return { hold: false, because: "lane" };
  if (!launch) return { hold: false, because: "no-launch" };
  if (isPaused(request.last_assistant_message ?? "")) return { hold: false, because: "paused" };
  const flaw = closeoutFlaw(io.fileState(launch.closeout), launch.loop, launch.at);
  if (flaw === undefined) return { hold: false, because: "closeout" };

  const state = `the closeout ${launch.closeout} ${flaw}`;
  if (holds >= MOST_HOLDS) {
    const incident = `The root of loop${launch.loop} was let go after ${holds} holds in a row, with no work between them: ${state}.`;
    return { hold: false, because: "gave-up", incident };
  }
  const reason = [
    `This turn cannot end yet: ${state}, and your last line is not "PAUSED: <reason>".`,
    `Nothing wakes a root that ends its turn, so "WAITING:" releases nothing. Do one of these:`,
    `- While lanes run or work is ready, carry on, and hold the turn with wait_agent.`,
    `- If the work is done, write the closeout. Line 1 is "# Closeout: <repo> loop${launch.loop} · Charter: <sha256>", ` +
      `and each of these stands on a line of its own: ${SECTIONS.join(", ")}.`,
    `- If only the operator can unblock you, end your message with the line "PAUSED: <reason>".`,
  ];
  return { hold: true, reason: reason.join("\n") };
}
