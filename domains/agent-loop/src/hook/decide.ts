/** The Stop hook's logic. It touches nothing itself, so the simulation runs the very same code. */
import { closeoutFlaw, type FileState, isPaused, SECTIONS } from "../endings.js";
import { afterLine, type Arming } from "./arming.js";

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
  /** Holds in a row in the current chain. */
  holds: number;
}

export const NO_MEMORY: Memory = { arming: {}, holds: 0 };

export type Decision =
  | { hold: true; reason: string }
  | { hold: false; because: "lane" | "no-launch" | "closeout" | "paused" }
  | { hold: false; because: "gave-up"; incident: string };

export interface Surroundings {
  /** The transcript's lines since the last call. Those that cannot bear on arming may be left out. */
  newLines: Iterable<string>;
  fileState(path: string): FileState | undefined;
}

/** Whether the turn may end, and what to remember. */
export function decide(request: StopRequest, memory: Memory, around: Surroundings): [Decision, Memory] {
  let { arming } = memory;
  for (const line of around.newLines) arming = afterLine(arming, line, request.cwd);
  const holds = request.stop_hook_active === true ? memory.holds : 0;
  const decision = weigh(request, arming, holds, around);
  return [decision, { arming, holds: decision.hold ? holds + 1 : 0 }];
}

function weigh(request: StopRequest, { child, launch }: Arming, holds: number, around: Surroundings): Decision {
  if (request.agent_id || child) return { hold: false, because: "lane" };
  if (!launch) return { hold: false, because: "no-launch" };
  if (isPaused(request.last_assistant_message ?? "")) return { hold: false, because: "paused" };
  const flaw = closeoutFlaw(around.fileState(launch.closeout), launch.loop, launch.at);
  if (flaw === undefined) return { hold: false, because: "closeout" };

  const state = `the closeout ${launch.closeout} ${flaw}`;
  if (holds >= MOST_HOLDS) {
    const incident = `The root of loop${launch.loop} was let go after ${holds} holds in a row: ${state}.`;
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
