import { expect, test } from "vitest";
import { events, sometimes } from "#oracle";
import { explore } from "../../../../testing/explore.js";
import { clients, faultSchedule } from "./index.js";

const drive = (actors, { seed = 1, time = "real" } = {}) =>
  explore({ time, actors, claims: { any: sometimes(events()) } }, { runs: 1, seed });
const QUICK = { calm: [0, 2], lasting: [0, 2] };

test("each client's draws depend on the seed, and not on timing or on what earlier turns drew", async () => {
  async function draws(seed, extra) {
    const client = clients({ count: 3, turns: 4 }, async ({ observe, random, client, turn }) => {
      observe(`${client}.${turn}`, random());
      for (let count = 0; count < extra; count++) await new Promise((resolve) => setTimeout(resolve, 2 * random()));
    });
    const { run } = await drive({ client }, { seed });
    return run.events.map(({ actor, name, value }) => [actor, name, value]).sort();
  }
  const first = await draws(1, 0);
  expect(first.at(-1).slice(0, 2)).toEqual(["client-2", "2.3"]);
  expect(new Set(first.map(([, , value]) => value)).size).toBe(12);
  expect(await draws(1, 2)).toEqual(first);
  expect(await draws(2, 0)).not.toEqual(first);
});

test("an error that act recorded ends a turn, and any other fails the run", async () => {
  const refuse = () => Promise.reject(new Error("down"));
  const recorded = await drive({ client: clients({ count: 1, turns: 3 }, ({ act }) => act("get", 1, refuse)) });
  expect([recorded.verdicts.completes, recorded.run.events.length]).toEqual(["PASS holds", 3]);
  const stray = await drive({ client: clients({ count: 1, turns: 3 }, refuse) });
  expect(stray.verdicts.completes).toBe("FAIL uncaught-error");
});

test("a duration follows the run's clock", async () => {
  const client = clients({ count: 1, duration: 3000, pause: 1000 }, ({ observe }) => observe("turn"));
  const { run } = await drive({ client }, { time: "virtual" });
  expect(run.events.map(({ time }) => time)).toEqual([0, 1000, 2000]);
});

test("faults come from the seed, each kind before any repeats, and clients go on until the last has ended", async () => {
  async function story(seed) {
    const strike =
      ({ observe }) =>
      () =>
        observe("undone");
    const nemesis = faultSchedule({ a: strike, b: strike, c: strike }, { rounds: 6 });
    const client = clients({ count: 1, pause: 100 }, ({ observe }) => observe("turn"));
    const { run } = await drive({ client, nemesis }, { seed, time: "virtual" });
    expect(run.events.at(-1).name).toBe("turn");
    return run.events.filter(({ actor }) => actor === "nemesis").map(({ name }) => name);
  }
  const first = await story(1);
  expect(first.filter((_name, at) => at % 2 === 1)).toEqual(Array(6).fill("undone"));
  for (const half of [first.slice(0, 6), first.slice(6)]) expect(half.sort().slice(0, 3)).toEqual(["a", "b", "c"]);
  expect(await story(1)).toEqual(first);
  expect(await story(2)).not.toEqual(first);
});

test("with real time too, clients follow a fault schedule that is listed after them", async () => {
  const client = clients({ count: 1 }, ({ observe }) => observe("turn"));
  const { run, verdicts } = await drive({ client, nemesis: faultSchedule({ a() {} }, { calm: 5, lasting: 5 }) });
  expect([verdicts.completes, run.events[0].name, run.events.at(-1).name]).toEqual(["PASS holds", "turn", "turn"]);
});

test("a fault that cannot be ended is INCONCLUSIVE", async () => {
  const nemesis = faultSchedule({ kill: () => () => Promise.reject(new Error("no restart")) }, QUICK);
  const { verdicts, claims } = await drive({ nemesis });
  expect(verdicts.completes).toBe("INCONCLUSIVE setup-error");
  expect(claims[0].message).toContain('"kill" could not be started or ended: no restart');
});

test.each([
  ["would never stop", () => ({ client: clients({ count: 1 }, () => undefined) })],
  ["needs a name among the actors", () => clients({ count: 1, turns: 1 }, () => undefined)],
  ["whole number", () => ({ client: clients({ count: 0 }, () => undefined) })],
  ['"turn" is not one of', () => ({ client: clients({ count: 1, duration: 1, turn: 9 }, () => undefined) })],
  ['"round" is not one of', () => ({ nemesis: faultSchedule({ a() {} }, { round: 9 }) })],
  ["[least, most]", () => ({ nemesis: faultSchedule({ a() {} }, { calm: [2, 1] }) })],
])("a misuse is bad input: %s", async (message, actors) => {
  await expect((async () => drive(actors()))()).rejects.toThrow(message);
});
