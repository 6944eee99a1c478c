/** The OpenCode producer against a server that knows the truth. */
import fc from "fast-check";
import { calls, faults, never, scenario, sometimes } from "inquest";
import { asExpected, check, landed, machine, MINUTE, SECOND } from "../simulation/machine.js";
import { observe } from "../simulation/observer.js";
import { SimulatedOpenCode } from "../simulation/opencode-server.js";
import { pause } from "../src/pause.js";

const CHANGES = {
  "one works": (server) => server.setStatus("ses_1", "busy"),
  "two retries": (server) => server.setStatus("ses_2", "retry"),
  "one rests": (server) => server.setStatus("ses_1", "idle"),
  "two rests": (server) => server.finish("ses_2", "session.idle"),
  "one fails": (server) => server.finish("ses_1", "session.error", "APIError"),
  "a permission": (server) => server.ask("permission"),
  "a question": (server) => server.ask("question"),
  "a permission elsewhere": (server) => server.ask("permission", "ses_2"),
  "a reply": (server) => server.answer("replied"),
  "a rejection": (server) => server.answer("rejected"),
  "a drop": (server) => server.dropStreams(),
} satisfies Record<string, (server: SimulatedOpenCode) => void>;

const change = fc.constantFrom(...(Object.keys(CHANGES) as (keyof typeof CHANGES)[]));

export const events = scenario({
  name: "OpenCode's events",
  // The changes of a burst race with the seed, and with each other's writes.
  input: fc.array(fc.array(change, { minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 4 }),
  runs: 100,
  maxFaults: 2,

  async setup(world) {
    const { seat } = machine(world);
    const server = new SimulatedOpenCode();
    await observe(world, seat, { harness: "opencode", server: world.control("http", server, { faults: ["reject"] }) });
    const perform = world.control("opencode", async (name: keyof typeof CHANGES) => CHANGES[name](server));
    return { seat, server, perform };
  },

  actors: {
    async opencode(context) {
      const { seat, server, perform } = context.system;
      for (const burst of context.input) {
        for (const name of burst) await perform(name);
        await pause(10 * SECOND);
        await check(context, seat, { after: burst.join(", "), expected: server.truth });
      }
    },
  },

  claims: {
    "the seat comes to agree with the server": asExpected(),
    "a listing fails": sometimes(faults("reject"), ({ target }) => target === "http.get"),
    "an ask is found by a seed": sometimes(
      calls("http.get"),
      ({ outcome, output }) => outcome === "ok" && Array.isArray(output) && output.length > 0,
    ),
  },
});

const WRONG_ANSWERS = {
  "an error": new Error("500"),
  null: null,
  "a bad entry": [{}],
  "an unknown word": { s: { type: "x" } },
};
const REPAIRED_AT = 5 * SECOND;

export const seeds = scenario({
  name: "OpenCode's failed seeds",
  input: fc.record({
    path: fc.constantFrom("/session/status", "/permission", "/question"),
    answer: fc.constantFrom(...(Object.keys(WRONG_ANSWERS) as (keyof typeof WRONG_ANSWERS)[])),
  }),
  runs: 50,

  async setup(world) {
    const { seat } = machine(world);
    const server = new SimulatedOpenCode();
    server.ask("question");
    server.broken.set(world.input.path, WRONG_ANSWERS[world.input.answer]);
    await observe(world, seat, { harness: "opencode", server: world.control("http", server) });
    return { seat, server };
  },

  actors: {
    async opencode(context) {
      const { seat, server } = context.system;
      await pause(SECOND);
      server.setStatus("ses_1", "busy");
      await pause(REPAIRED_AT - SECOND);
      server.broken.clear();
      await pause(2 * SECOND);
      await check(context, seat, { after: "the repair", expected: "active question" });
    },
  },

  claims: {
    "no part of a failed seed is published": never(
      landed,
      ({ time, value }) => time < REPAIRED_AT && value.state !== "ended",
    ),
    "the first clean seed is published": asExpected(),
  },
});

export const unknownWords = scenario({
  name: "OpenCode's unknown words",
  runs: 5,

  async setup(world) {
    const system = { ...machine(world), server: new SimulatedOpenCode() };
    await observe(world, system.seat, { harness: "opencode", server: system.server });
    return system;
  },

  actors: {
    async opencode(context) {
      const { seat, server } = context.system;
      const then = async (wait: number, after: string, expected: string): Promise<void> => {
        await pause(wait);
        await check(context, seat, { after, expected });
      };
      await then(SECOND, "an empty seed", "idle");
      server.setStatus("ses_2", "paused");
      server.setStatus("ses_1", "busy");
      await then(5 * SECOND, "work beside an unknown word", "idle");
      await then(15 * MINUTE, "a long time with an unknown word", "unknown stale");
      server.finish("ses_1", "session.error", "ProviderAuthError");
      server.setStatus("ses_1", "idle");
      await then(SECOND, "a rejected credential", "ended");
      server.setStatus("ses_2", "busy");
      await then(2 * SECOND, "new work and a clean seed", "active");
    },
  },

  claims: { "an unknown word withholds live states, and not a terminal one": asExpected() },
});

export const endings = scenario({
  name: "OpenCode's failed turns",
  runs: 5,

  async setup(world) {
    const system = { ...machine(world), server: new SimulatedOpenCode() };
    await observe(world, system.seat, { harness: "opencode", server: system.server });
    return system;
  },

  actors: {
    async opencode(context) {
      const { seat, server } = context.system;
      const then = async (after: string, expected: string): Promise<void> => {
        await pause(5 * SECOND);
        await check(context, seat, { after, expected });
      };
      server.ask("permission");
      await then("an abort", "active permission");
      server.finish("ses_1", "session.error", "MessageAbortedError");
      await then("an abort", "idle");
      // The next seed finds the ask still listed.
      server.dropStreams();
      await then("an abort", "idle");
      server.finish("ses_1", "session.error", "APIError", { statusCode: 400 });
      await then("an HTTP error", "idle");
      server.finish("ses_1", "session.error", "APIError", { statusCode: 401 });
      await then("an HTTP error", "ended");
    },
  },

  claims: {
    "an aborted session's prompt blocks nothing": asExpected("an abort"),
    "a 401 ends the seat, and another error does not": asExpected("an HTTP error"),
  },
});
