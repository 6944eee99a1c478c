import { expect, test } from "vitest";
import { inSession, searched, Store } from "../search/fixtures/searches.js";
import { search } from "../search/search.js";
import { ending, endings, sleep } from "../sources/fixtures/waits.js";

const setup = (world) => world.control("store", new Store());
const saved = ({ data }) => data.has("saved");
const debounce = { actor: ({ system }) => void setTimeout(() => system.set("saved", 1), 500) };
const outcomeOf = async (definition) => {
  const { verdict, claims } = await searched(ending({ setup, look: saved, ...definition }), { to: 4 });
  return [verdict, claims.find((claim) => claim.verdict === verdict).reason];
};

test("a timer that an actor leaves behind fires, and its crash is a FAIL", async () => {
  const actor = () => void setTimeout(() => null.field, 30_000);
  expect(await outcomeOf({ actors: { actor } })).toEqual(["FAIL", "uncaught-error"]);
});

test("a claim that holds only before or only after the leftover timers is unsettled", async () => {
  for (const holds of [(value) => value, (value) => !value])
    expect(await outcomeOf({ actors: debounce, holds })).toEqual(["INCONCLUSIVE", "unsettled"]);
});

test.each([
  [1000, "PASS"],
  [100, "FAIL"],
])("with settle: %i, a save that is put off for 500 ms is %s", async (settle, verdict) => {
  expect((await outcomeOf({ actors: debounce, holds: (value) => value, settle }))[0]).toBe(verdict);
});

test("intervals and unref'd timers are no leftovers, and a timer that sets itself again is only a note", async () => {
  const again = () => void setTimeout(again, 10);
  const actors = { quiet: () => void [setInterval(() => null.field, 10), setTimeout(() => null.field, 10).unref()] };
  expect((await endings({ actors, look: () => 0 }, { to: 2 })).verdict).toBe("PASS");
  const { verdict, findings } = await endings({ actors: { again }, look: () => 0 }, { to: 2 });
  expect([verdict, findings.notes]).toEqual(["PASS", [expect.stringContaining("were not fired")]]);
});

test("actors that wait while only an unref'd interval fires are a deadlock", async () => {
  const actor = () => (setInterval(() => undefined, 1000).unref(), new Promise(() => undefined));
  const made = ending({ actors: { actor }, look: () => 0 });
  const { tally } = await inSession(
    (session) => search(session, made, { seed: 1, strategy: "mix", from: 0, to: 1 }),
    (idle) => (queueMicrotask(idle), () => undefined),
  );
  expect(tally.claims[1].failure.judgement.reason).toBe("deadlock");
});

test("a run starts at the present, or at `now`, and all its clocks move together", async () => {
  const clocks = () => [Date.now(), performance.now(), process.uptime() * 1000, Number(process.hrtime.bigint()) / 1e6];
  async function actor() {
    const before = clocks();
    await sleep(86_400_000);
    return [before[0], clocks().map((now, at) => Math.round(now - before[at]))];
  }
  const definition = { actors: { actor }, look: (_, results) => results.actor };
  const earliest = Date.now();
  const [[present, passed], ...others] = (await endings(definition, { to: 3 })).values;
  expect([present >= earliest && present <= Date.now(), passed, others]).toEqual([true, Array(4).fill(86_400_000), []]);
  expect((await endings({ ...definition, now: "2001-02-03" }, { to: 1 })).values[0][0]).toBe(Date.UTC(2001, 1, 3));
});

test("a loop that polls with no pause lets a sleeping actor wake", async () => {
  const actors = {
    async poller({ system }) {
      while (!(await system.get("saved")));
    },
    sleeper: ({ system }) => sleep(20).then(() => system.set("saved", 1)),
  };
  expect((await outcomeOf({ actors }))[0]).toBe("PASS");
});
