/** What keeps a record fresh, and what must not. */
import fc from "fast-check";
import { always, claim, observations, scenario, type Scenario, sometimes } from "inquest";
import {
  asExpected,
  check,
  eachWrite,
  landed,
  launch,
  machine,
  MINUTE,
  RECORD,
  SECOND,
} from "../simulation/machine.js";
import { observe, type Source } from "../simulation/observer.js";
import { SimulatedOpenCode } from "../simulation/opencode-server.js";
import { Pipe } from "../simulation/pipe.js";
import { pause } from "../src/pause.js";
import { standsWithoutEvents, takeHook } from "../src/producers/claude.js";
import { Publisher } from "../src/producers/publisher.js";
import { SILENCE_MS } from "../src/producers/reconnect.js";
import { publish } from "../src/record/write.js";

const live = landed.where(({ value }) => value.state !== "ended");
const isHeartbeat = ({ value }: { value: { sinceMs: number; writtenAtMs: number } }): boolean =>
  value.writtenAtMs > value.sinceMs;

export const restating = scenario({
  name: "ten minutes of restating at 3 Hz",
  runs: 1,
  timeout: MINUTE,

  async setup(world) {
    const system = { ...machine(world), stream: new Pipe() };
    await observe(world, system.seat, { harness: "pi", stream: system.stream });
    return system;
  },

  actors: {
    async pi({ system }) {
      for (const end = Date.now() + 10 * MINUTE; Date.now() <= end; await pause(333)) {
        system.stream.writeLine({ type: "agent_start" });
      }
    },
  },

  claims: {
    "restating makes one transition and at most two heartbeats": claim(live, (all) => ({
      holds: all.length <= 3 && all.filter((each) => !isHeartbeat(each)).length === 1,
      cites: all.slice(0, 4),
    })),
    "the record is kept fresh": sometimes(live, isHeartbeat),
  },
});

const status = (type: string): object => ({
  method: "thread/status/changed",
  params: { threadId: "t", status: { type, activeFlags: [] } },
});

interface Wires {
  stream: Pipe;
  server: SimulatedOpenCode;
}

/** A provider works for longer than a record stays fresh, and then its evidence ends. */
const dropped = (name: string, harness: Source["harness"], end: (wires: Wires) => void, noticedIn = 0): Scenario =>
  scenario({
    name,
    input: fc.integer({ min: 16, max: 21 }),
    runs: 3,

    async setup(world) {
      const system = { ...machine(world), stream: new Pipe(), server: new SimulatedOpenCode() };
      await observe(world, system.seat, { harness, stream: system.stream, server: system.server });
      return system;
    },

    actors: {
      async provider(context) {
        const { seat, stream, server } = context.system;
        stream.writeLine(harness === "pi" ? { type: "agent_start" } : status("active"));
        server.setStatus("ses_1", "busy");
        for (let minute = 0; minute < context.input; minute++) {
          await pause(MINUTE);
          server.emit("server.heartbeat", {});
        }
        await check(context, seat, { after: "evidence", expected: "active" });
        server.down = true;
        end(context.system);
        await pause(noticedIn + 15 * MINUTE);
        await check(context, seat, { after: "its end", expected: "unknown stale" });
      },
    },

    claims: {
      "a connected stream keeps its seat fresh": asExpected("evidence"),
      "the heartbeat ends with the evidence": asExpected("its end"),
      "a heartbeat keeps sinceMs": eachWrite(
        (record, before) => record.state !== before.state || record.sinceMs === before.sinceMs,
      ),
    },
  });

export const droppedStreams = [
  dropped("pi's channel closes", "pi", ({ stream }) => stream.close()),
  dropped("Codex's stream closes", "codex", ({ stream }) => stream.close()),
  dropped("OpenCode's stream drops", "opencode", ({ server }) => server.dropStreams()),
  dropped("OpenCode's stream falls silent", "opencode", () => undefined, SILENCE_MS),
];

export const failedWrites = scenario({
  name: "failed writes",
  runs: 100,
  maxFaults: 3,

  // The record says `active`, and its heartbeat is due.
  async setup(world) {
    const { seat, fs } = machine(world, { faults: ["EIO", "ENOSPC"] });
    const stream = new Pipe();
    await observe(world, seat, { harness: "pi", stream });
    const claimed = JSON.parse(await fs.readFile(RECORD, "utf8")) as object;
    const due = Date.now() - 5 * MINUTE;
    const active = { state: "active", reason: undefined, ptySession: "launch", sinceMs: due, writtenAtMs: due };
    await fs.writeFile(RECORD, JSON.stringify({ ...claimed, ...active }));
    return { seat, stream };
  },

  actors: {
    async pi({ system }) {
      system.stream.writeLine({ type: "agent_settled" });
      await pause(10 * SECOND);
    },
  },

  inspect: (context) => check(context, context.system.seat, { after: "agent_settled", expected: "idle" }),

  claims: {
    "a failed write is retried": asExpected(),
    "a state that is known to be over gets no heartbeat": always(live, ({ value }) => value.state === "idle"),
    "a write fails": sometimes(observations("warning")),
  },
});

export const sharedRecord = scenario({
  name: "a heartbeat beside other writers",
  input: fc.constantFrom("a hook", "a successor"),
  runs: 100,

  async setup(world) {
    const { seat } = machine(world);
    const owner = await launch(seat, "wrapper", "claude");
    return { seat, owner };
  },

  actors: {
    async wrapper({ system: { seat, owner } }) {
      // In the claim's own millisecond the stamp would run ahead of the clock, and put the heartbeat off.
      await pause(SECOND);
      await takeHook(seat, { hook_event_name: "Stop" }, owner);
      const publisher = new Publisher(seat, owner);
      publisher.vouch(standsWithoutEvents);
      await pause(11 * MINUTE);
      publisher.close();
    },

    // It acts at the very moment at which the first heartbeat is due.
    async other(context) {
      const { seat, owner } = context.system;
      await pause(SECOND + 5 * MINUTE);
      if (context.input === "a hook") {
        await takeHook(seat, { hook_event_name: "PermissionRequest", tool_name: "Bash" }, owner);
        await pause(SECOND);
        await check(context, seat, { after: "the hook", expected: "active permission" });
      } else await publish(seat, await launch(seat, "successor"), { state: "idle" });
    },
  },

  claims: {
    "a heartbeat never undoes a hook's write": asExpected(),
    "a heartbeat leaves a foreign record alone": always(
      landed.where(({ value }) => value.incarnation === "successor"),
      ({ actor }) => actor === "other",
    ),
    "a heartbeat lands at the moment of the other's write": sometimes(
      live,
      (each) => isHeartbeat(each) && each.time === SECOND + 5 * MINUTE,
    ),
    "a heartbeat carries on a hook's state": sometimes(live, (each) => isHeartbeat(each) && each.value.ask !== "none"),
  },
});
