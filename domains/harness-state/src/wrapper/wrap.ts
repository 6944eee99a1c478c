import { randomUUID } from "node:crypto";
import { constants } from "node:os";
import type { Harness } from "../record/format.js";
import { Refusal, type Seat } from "../seat.js";
import { checkPin } from "./codex-pin.js";
import { spawnInGroup } from "./group.js";
import { claude } from "./plans/claude.js";
import { codex } from "./plans/codex.js";
import { opencode } from "./plans/opencode.js";
import { pi } from "./plans/pi.js";
import { supervise } from "./supervise.js";

const PLANS = { claude, codex, pi, opencode };
const STOP_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;
const SERVER_PROTOCOLS: Partial<Record<Harness, string[]>> = { codex: ["ws:", "wss:", "unix:"], opencode: ["http:"] };

export interface WrapOptions {
  harness: Harness;
  grace: number;
  server?: string;
  pin?: string[];
}

/** Runs the command in the seat, and returns the exit code that a shell would give it. */
export async function wrap(seat: Seat, words: string[], { harness, grace, server, pin }: WrapOptions): Promise<number> {
  if (process.platform === "win32")
    throw new Refusal("wrap needs process groups and flock, and Windows has neither: use WSL");
  if (pin && harness !== "codex") throw new Refusal("--pin is for --harness codex only");
  if (server !== undefined) checkServer(harness, server);
  try {
    const exit = await supervise(seat, {
      harness,
      graceMs: grace,
      id: randomUUID(),
      pid: process.pid,
      onStop(handler) {
        for (const name of STOP_SIGNALS) process.on(name, () => handler(constants.signals[name]));
      },
      admit: pin && (() => checkPin(words, pin)),
      async spawn(owner) {
        const plan = await PLANS[harness]({ seat, owner, words, server });
        const env = { ...process.env, ...plan.env };
        const { child, ...group } = await spawnInGroup({
          words: plan.words ?? words,
          stdio: plan.stdio ?? "inherit",
          env,
        });
        return { ...group, observe: async (publisher, signal) => plan.observe?.(child, publisher, signal) };
      },
    });
    return "code" in exit ? exit.code : 128 + exit.signal;
  } finally {
    // The provider's output may still be draining, and a signal must be able to end that.
    for (const name of STOP_SIGNALS) process.removeAllListeners(name);
  }
}

function checkServer(harness: Harness, server: string): void {
  const protocols = SERVER_PROTOCOLS[harness];
  if (!protocols) throw new Refusal("--server is for --harness codex and opencode only");
  if (!URL.canParse(server) || !protocols.includes(new URL(server).protocol)) {
    throw new Refusal(`--server needs an address such as ${protocols[0]}//127.0.0.1:4500, and got "${server}"`);
  }
}
