import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { GrowingLanes } from "./growing-lanes.js";
import { noFindings, searchInLanes } from "./lanes.js";

const scenario = { file: "a.ts", name: "a", time: "virtual", claims: [] };

/** Searches in workers whose runs each say that they took 100 ms. Those from `sharedFrom` on touch something shared. */
async function search(runs, { sharedFrom = Infinity, resourceMs = 0, bytes = 1 } = {}) {
  const [open, used, counted] = [new Set(), new Set(), []];
  const worker = (at = 0) => ({
    close: async () => open.delete(at),
    async do(_job, { range: { from, to } }) {
      used.add(at);
      open.add(at);
      await setImmediate();
      const [findings, milliseconds, isShared] = [noFindings(scenario), 100 * (to - from), to > sharedFrom];
      findings.tally.runs = to - from;
      const notes = isShared && open.size > 1 ? ["disturbed"] : [];
      counted.push(from);
      const usage = { cpuMs: milliseconds, bytes, isShared };
      return { ...findings, milliseconds, resourceMs: from === 0 ? resourceMs : 0, notes, usage };
    },
  });
  const lanes = new GrowingLanes({ worker, interrupted: false }, runs, 3);
  const { tally, notes } = await searchInLanes(scenario, { seed: 1, strategy: "mix", from: 0, to: runs }, { lanes });
  expect([tally.runs, notes]).toEqual([runs, []]);
  return { workers: used.size, again: counted.length > new Set(counted).size };
}

test("a long search takes every core, and a short one does not", async () => {
  expect(await search(100)).toEqual({ workers: 3, again: false });
  expect(await search(35)).toEqual({ workers: 1, again: false });
});

test.each([{ sharedFrom: 5 }, { resourceMs: 5000 }, { bytes: 2 ** 50 }])("with %j it keeps to one", async (setting) => {
  expect(await search(100, setting)).toEqual({ workers: 1, again: false });
});

test("runs that touch something shared beside another worker are made again alone", async () => {
  expect(await search(100, { sharedFrom: 60 })).toEqual({ workers: 3, again: true });
});
