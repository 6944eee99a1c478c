import { join } from "node:path";
import type { Doubt, ObservedState } from "./record/read.js";
import type { Row } from "./roster.js";
import type { Host } from "./seat.js";

/** `claimed` is how every launch begins, and goes stale like anything else. */
const ADVICE: Record<Doubt, string | undefined> = {
  stale: "nothing has vouched for it in 15 minutes; see whether the agent still runs, and relaunch it if not",
  "session-dead": "its wrapper died without recording an exit; end what is left of the agent, and relaunch it",
  "unreadable-record": "its record cannot be read; check the file's kind and permissions",
  "malformed-record": "its record is damaged; a relaunch under a wrapper replaces it",
  "unsupported-schema": "its record has another schema; upgrade this reader",
  "future-skew": "its record is stamped in the future; compare the writer's clock with this one",
  "literal-unknown": "its record has a state that this version does not know; upgrade this reader",
  "unfenced-record": "its record names no session to check; relaunch it under a wrapper",
  claimed: undefined,
};

export interface Advice {
  identity: string;
  /** `ended`, or the reason that it reads `unknown`. */
  problem: string;
  advice: string;
}

/** Advice on each seat that should be running and shows no sign of it. Only a `status` of `offline` excuses one. */
export async function doctor(host: Host, rows: Row[]): Promise<Advice[]> {
  const found: Advice[] = [];
  for (const { identity, seat, observedState } of rows) {
    const trouble = observedState && troubleWith(observedState);
    if (!trouble) continue;
    const status = await host.fs.readFile(join(seat, "status"), "utf8").catch(() => "");
    if (!/^offline\b/i.test(status.trim())) found.push({ identity, ...trouble });
  }
  return found;
}

function troubleWith({ state, reason, exit }: ObservedState): Omit<Advice, "identity"> | undefined {
  if (state === "ended") {
    const how = [exit, reason].filter(Boolean).join(", ") || "no cause given";
    return { problem: "ended", advice: `it has stopped (${how}); relaunch it, or write "offline" to its status file` };
  }
  const advice = state === "unknown" && ADVICE[reason as Doubt];
  return advice ? { problem: reason!, advice } : undefined;
}
