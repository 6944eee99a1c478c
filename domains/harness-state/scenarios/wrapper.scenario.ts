/** The wrapper's own logic, with a stop that may come at any step. `teardown.scenario.ts` has the real signals. */
import fc from "fast-check";
import { never, observations, precedes, scenario, sometimes } from "inquest";
import { asExpected, check, checks, landed, LIVE_PID, machine, SECOND } from "../simulation/machine.js";
import { pause } from "../src/pause.js";
import { type Exit, type Provider, supervise } from "../src/wrapper/supervise.js";

const GRACE_MS = 5 * SECOND;
const SIGTERM = 15;

const PROVIDERS = {
  "ignores SIGTERM": "ended signal 9",
  "exits in the grace period": "ended exit 3",
  "cannot be spawned": "ended exit 127",
};

/** A promise, and the function that resolves it. */
function latch<T = void>(): [Promise<T>, (value: T) => void] {
  let open!: (value: T) => void;
  return [new Promise((resolve) => (open = resolve)), (value) => open(value)];
}

const stops = observations<{ spawned: boolean; handled: boolean }>("stop");
const kills = observations("SIGKILL");

export default scenario({
  name: "a stop at any step",
  input: fc.record({
    provider: fc.constantFrom(...(Object.keys(PROVIDERS) as (keyof typeof PROVIDERS)[])),
    stopFrom: fc.constantFrom("start", "spawn", "work"),
  }),
  runs: 100,

  setup(world) {
    const { seat } = machine(world);
    const [started, start] = latch();
    const [spawning, beginSpawn] = latch();
    const [exited, exit] = latch<Exit>();
    const seen: { spawned: boolean; handler?: (signal: number) => void } = { spawned: false };

    const provider: Provider = {
      exited,
      observe: async (publisher) => publisher.see({ state: "active" }),
      terminate() {
        if (world.input.provider === "exits in the grace period") setTimeout(() => exit({ code: 3 }), GRACE_MS - 1);
      },
      killAll() {
        world.observe("SIGKILL", "the group");
        wrapper.crash();
      },
    };
    const fork = world.control("fork", async () => {
      seen.spawned = true;
      beginSpawn();
      if (world.input.provider === "cannot be spawned")
        throw Object.assign(new Error("no such file"), { code: "ENOENT" });
    });
    const wrapper = world.background("wrapper", ({ bind }) => {
      start();
      return supervise(seat, {
        harness: "pi",
        graceMs: GRACE_MS,
        id: "1",
        pid: LIVE_PID,
        onStop: (handler) => (seen.handler = bind(handler)),
        spawn: () => fork().then(() => provider),
      });
    });
    // With no handler, SIGTERM ends a process on the spot.
    const signal = world.control("SIGTERM", async () => {
      world.observe("stop", { spawned: seen.spawned, handled: seen.handler !== undefined });
      if (seen.handler) seen.handler(SIGTERM);
      else wrapper.crash();
    });
    return { seat, seen, signal, moments: { start: started, spawn: spawning, work: spawning } };
  },

  actors: {
    async operator({ system, input }) {
      await system.moments[input.stopFrom];
      if (input.stopFrom === "work") await pause(SECOND);
      await system.signal();
      await pause(2 * GRACE_MS);
    },
  },

  inspect(context) {
    const { system, input } = context;
    const spawned = { after: input.provider, expected: PROVIDERS[input.provider] };
    return check(
      context,
      system.seat,
      system.seen.spawned ? spawned : { after: "no spawn", expected: "ended signal 15" },
    );
  },

  claims: {
    "the terminal record is written before SIGKILL": precedes(
      landed.where(({ value }) => value.exit === "signal 9"),
      kills,
    ),
    "a stop never orphans a provider": never(stops, ({ value }) => value.spawned && !value.handled),
    "a stopped launch ends with its real exit": asExpected("ignores SIGTERM", "exits in the grace period", "no spawn"),
    "a failed spawn leaves a terminal record": asExpected("cannot be spawned"),
    "a stop comes before the spawn": sometimes(checks, ({ input }) => input.after === "no spawn"),
  },
});
