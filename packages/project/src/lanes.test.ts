import { setImmediate } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { runOf } from "#evidence";
import { addRun, conclude } from "#oracle";
import { addLoss } from "#runner";
import { keepBusy } from "./keep-busy.js";
import { noFindings, searchInLanes } from "./lanes.js";
import { WorkerLost } from "./worker/worker.js";

test("the work in hand follows the number of lanes, as they come and go", async () => {
  const lanes = { length: 1, at: () => "lane" };
  const inHand: (() => void)[] = [];
  let left = 6;
  const all = keepBusy(
    lanes,
    () => left > 0,
    () => new Promise((resolve) => (left--, inHand.push(resolve))),
  );
  expect(inHand).toHaveLength(1);
  lanes.length = 4;
  await vi.waitUntil(() => inHand.length === 4, { timeout: 10_000 });
  lanes.length = 1;
  for (const end of inHand.splice(0)) end();
  await vi.waitUntil(() => inHand.length > 0, { timeout: 10_000 });
  expect([inHand.length, left]).toEqual([1, 1]);
  left = 0;
  inHand[0]!();
  await all;
});

test("a range that ends the search cancels the later ranges, and not the earlier ones", async () => {
  const scenario = { file: "a.ts", name: "a", claims: [["claim", "always"]], time: "virtual" } as never;
  const signals: AbortSignal[] = [];
  const lane = async ({ range }, signal) => {
    signals.push(signal);
    if (range.from === 1) return addLoss(noFindings(scenario), { seed: 1, index: 1, shrinks: [] }, "gap", "the end");
    await vi.waitUntil(() => signals[2]?.aborted, { timeout: 10_000 });
    return noFindings(scenario);
  };
  await searchInLanes(scenario, { seed: 1, strategy: "mix", from: 0, to: 100 }, { lanes: [lane, lane, lane] });
  expect(signals.map(({ aborted }) => aborted)).toEqual([false, false, true]);
});

function laneWhere(lostAt: number, failsAt: number) {
  const scenario = { file: "a.ts", name: "a", claims: [["claim", "always"]], time: "virtual" } as never;
  const lane = async ({ range: { from, to } }) => {
    const findings = noFindings(scenario);
    for (let index = from; index < to && !findings.final; index++) {
      if (index === lostAt) throw await setImmediate(new WorkerLost("the worker was killed"));
      findings.final = index === failsAt;
      addRun(findings.tally, runOf([]), [
        { verdict: findings.final ? "FAIL" : "PASS", reason: "", message: "", cites: [] },
      ]);
    }
    return findings;
  };
  return async (count: number, mayPassLoss?: () => boolean) => {
    const lanes = Array.from({ length: count }, () => lane);
    const found = await searchInLanes(scenario, { seed: 1, strategy: "mix", from: 0, to: 100 }, { lanes, mayPassLoss });
    return conclude(found.tally).verdict;
  };
}

test("a lost range hides no failure that was found beyond it, or that is still to be found", async () => {
  expect(await laneWhere(0, 1)(2)).toBe("FAIL");
  expect(await laneWhere(0, 50)(1, () => true)).toBe("FAIL");
  expect(await laneWhere(0, -1)(1, () => true)).toBe("INCONCLUSIVE");
});
