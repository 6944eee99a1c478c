import { expect, test } from "vitest";
import { refined, searched, Store } from "../search/fixtures/searches.js";
import { ending } from "../sources/fixtures/waits.js";

const ticks = async (count) => {
  for (let at = 0; at < count; at++) await null;
};

function bank() {
  async function withdraw({ system }) {
    if (system.balance < 100) return;
    await null;
    system.balance -= 100;
  }
  const setup = () => ({ balance: 100 });
  return ending({ setup, actors: { a: withdraw, b: withdraw }, look: ({ balance }) => balance, holds: (n) => n >= 0 });
}

/** The reply to a call opens a window of one microtask, this many microtasks later. */
const windowAfterReply = (delay) =>
  ending({
    setup: (world) => ({ store: world.control("store", new Store()), isOpen: false, met: false }),
    actors: {
      async worker({ system }) {
        await system.store.get("a");
        await system.store.get("b");
        for (let at = 0; at < delay; at++) await null;
        system.isOpen = true;
        await null;
        system.isOpen = false;
      },
      intruder: ({ system }) => void (system.met = system.isOpen),
    },
    look: ({ met }) => met,
    holds: (met) => !met,
  });

test.each(["mix", "pos", "pct", "random", "systematic"])(
  "%s tries the order of Promise.all within four runs",
  async (strategy) => expect((await searched(bank(), { strategy, to: 4 })).verdict).toBe("FAIL"),
);

test.each([0, 3, 9, 30])("a window of one microtask, %i after a reply, is found and repeats", async (delay) => {
  const { repeats, shrunk, confirmed } = await refined(windowAfterReply(delay), { to: 1000 });
  const gaps = (shrunk ?? confirmed).run.schedule.flatMap(({ overlap }) => overlap ?? []);
  expect([repeats, gaps]).toEqual([true, [delay + 1]]);
});

test("a systematic search that has listed every order still tries overlaps", async () => {
  const { verdict, counts } = await searched(windowAfterReply(5), { strategy: "systematic" });
  expect([verdict, counts.exhausted]).toEqual(["FAIL", false]);
});

test("a lock that is taken with no wait between check and set is never broken", async () => {
  async function actor({ system }) {
    if (system.isHeld) return;
    system.isHeld = true;
    await ticks(3);
    system.entered++;
  }
  const definition = { setup: () => ({ entered: 0 }), look: ({ entered }) => entered, holds: (n) => n === 1 };
  expect((await searched(ending({ ...definition, actors: { a: actor, b: actor } }))).verdict).toBe("PASS");
});
