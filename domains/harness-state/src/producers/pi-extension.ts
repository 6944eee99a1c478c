/** Loaded by pi, in pi's process: it passes the turn's events to the wrapper's channel. */
import { writeSync } from "node:fs";

interface Pi {
  on(event: string, handler: (event: { kind?: string }, context: { isIdle(): boolean }) => void): unknown;
}

const EVENTS = ["session_start", "agent_start", "agent_settled", "ui_prompt_start", "ui_prompt_end"];

/** pi loads its extensions afresh for each session, so the descriptor is kept on the global object. */
const kept = globalThis as { inquestSeatChannel?: string };

export default function reportToSeat(pi: Pi): void {
  const channel = (kept.inquestSeatChannel ??= process.env.INQUEST_SEAT_CHANNEL);
  // pi's tools inherit its environment, and in them the number would mean some other file.
  delete process.env.INQUEST_SEAT_CHANNEL;
  if (!channel) return;
  for (const type of EVENTS) {
    pi.on(type, ({ kind }, context) => {
      try {
        writeSync(Number(channel), `${JSON.stringify({ type, kind, idle: context.isIdle() })}\n`);
      } catch {
        // The wrapper is gone, which is no reason to disturb the agent.
      }
    });
  }
}
