import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { failureOf } from "#oracle";
import { inSession, overStore, searched, writers } from "./fixtures/searches.js";
import { repeat } from "./repeat.js";

async function repeated(made, range = { strategy: "systematic" }) {
  const { tally, exhausted } = (await searched(made, range)).findings;
  return inSession((session) => repeat(session, made, tally.sample, exhausted));
}

test("deterministic code gets no note, and stays exhausted", async () => {
  const { notes, exhausted, tally } = await repeated(overStore(writers(1, 1)));
  expect([notes, exhausted, tally.runs]).toEqual([[], true, 0]);
});

test("a recorded random id is named, is not exhaustive, and is no failure", async () => {
  const { notes, exhausted, tally } = await repeated(
    overStore({ one: ({ system }) => system.set("id", randomUUID()) }),
  );
  expect([exhausted, tally.runs]).toEqual([false, 0]);
  expect(notes).toEqual([
    expect.stringMatching(/first differed at event 0, the call store\.set by one.*its input was/),
  ]);
});

test("the difference named is the first to happen, not the action around it", async () => {
  let isWarm = false;
  async function load(store) {
    await store.get("always");
    if (!isWarm) await store.get("once");
    isWarm = true;
    await store.set("done", 1);
  }
  const { notes } = await repeated(overStore({ one: ({ system, act }) => act("load", null, () => load(system)) }));
  expect(notes[0]).toMatch(/event 2, the call store\.set by one.*before, the call store\.get by one came here/);
});

test("a repeat that fails is a failure", async () => {
  let made = 0;
  const { tally } = await repeated(overStore(writers(1), { holds: () => made++ === 0 }), { to: 1 });
  expect(failureOf(tally).claim).toBe("holds");
});
