import { decode, encode } from "#evidence";
import fc from "fast-check";
import { expect, test } from "vitest";
import { endedBy, run, seen } from "./fixtures/runs.js";
import { addRun, always, completes, conclude, eventually, failureOf, judgeRun, judgeRuns } from "./index.js";
import { mergeTally, newTally, observations, replaceFailure, sometimes } from "./index.js";

const [x, y] = [observations("x"), observations("y")];
const claims = {
  "x is small": always(x, ({ value }) => value < 9),
  "y is small": always(y, ({ value }) => value < 9),
  "x can be 1": sometimes(x, ({ value }) => value === 1),
  "y is seen": eventually(y),
  completes,
};

const rarely = (rare, usual) => fc.oneof({ arbitrary: fc.constant(rare), weight: 1 }, { arbitrary: usual, weight: 15 });
const anyEvent = fc.tuple(fc.constantFrom("x", "y"), rarely(9, rarely(Symbol("gap"), fc.nat(3))));
const anyRun = fc
  .tuple(fc.array(anyEvent, { maxLength: 4 }), rarely(true, fc.constant(false)), rarely(true, fc.constant(false)))
  .map(([steps, timesOut, reached]) => {
    const events = steps.map(([name, value]) => seen(name, value));
    const rest = { controls: [["store", reached]] };
    return timesOut ? endedBy("timeout", events, rest) : run(events, rest);
  });
const anyRuns = fc
  .array(anyRun, { maxLength: 15, size: "max" })
  .map((runs) => runs.map((each, index) => ({ ...each, input: index })));

function tallyOf(runs) {
  const tally = newTally(Object.keys(claims));
  for (const each of runs) addRun(tally, each, judgeRun(claims, each));
  return tally;
}

const verdictsOf = (conclusion) => conclusion.claims.map(({ verdict }) => verdict);

test("judging the kept runs alone gives the same verdicts", () => {
  const property = fc.property(anyRuns, (runs) => {
    const conclusion = conclude(tallyOf(runs));
    expect(verdictsOf(judgeRuns(claims, conclusion.runs))).toEqual(verdictsOf(conclusion));
    expect(verdictsOf(judgeRuns(claims, runs))).toEqual(verdictsOf(conclusion));
  });
  fc.assert(property, { seed: 7, numRuns: 120 });
});

test("judging the kept runs gives the same verdicts after the failure is shrunk", () => {
  const property = fc.property(anyRuns, anyRun, (runs, other) => {
    const tally = tallyOf([...runs, run([seen("x", 9), seen("y", 9)])]);
    const failure = failureOf(tally);
    const shrunk = run([seen(failure.claim[0], 9), ...other.events.map(({ id: _id, ...event }) => event)], {
      complete: other.complete,
      controls: other.controls,
    });
    replaceFailure(tally, failure.run, shrunk, judgeRun(claims, shrunk));
    const conclusion = conclude(tally);
    expect(conclusion.runs[0]).toBe(shrunk);
    expect(verdictsOf(judgeRuns(claims, conclusion.runs))).toEqual(verdictsOf(conclusion));
  });
  fc.assert(property, { seed: 8, numRuns: 120 });
});

test("merging tallies in any split equals adding the runs one by one", () => {
  const property = fc.property(anyRuns, fc.array(fc.nat(15), { maxLength: 4 }), (runs, cuts) => {
    const edges = [0, ...cuts.sort((a, b) => a - b), 15];
    const merged = tallyOf([]);
    // Each part is encoded, as it is when it comes from another process.
    edges.slice(1).forEach((to, at) => mergeTally(merged, decode(encode(tallyOf(runs.slice(edges[at], to))))));
    expect(conclude(merged)).toEqual(conclude(tallyOf(runs)));
    expect(merged.runs).toBe(runs.length);
  });
  fc.assert(property, { seed: 9, numRuns: 120 });
});

test("the failure reported is the earliest, whichever claim it fails", () => {
  const good = Array.from({ length: 5 }, () => run([seen("x", 1), seen("y", 1)]));
  const [early, late] = [run([seen("y", 9)]), run([seen("x", 9)])];
  const tally = tallyOf([...good, early]);
  mergeTally(tally, tallyOf([late]));
  expect(failureOf(tally)).toEqual({ claim: "y is small", run: early });
  expect(conclude(tally).runs[0]).toBe(early);
});

test("a verdict counts its evidence and points at the run that it cites, and few runs are kept", () => {
  const runs = Array.from({ length: 1000 }, (_, at) =>
    run(at % 2 ? [seen("y", 0)] : [seen("y", 0), seen("x", at === 500 ? 1 : 0)]),
  );
  const { verdict, claims: results, runs: kept } = conclude(tallyOf(runs));
  expect([verdict, ...results.map(({ evidence }) => evidence)]).toEqual(["PASS", 500, 1000, 1, 1000, 1000]);
  expect(kept[results[2].run].events[results[2].cites[0]].value).toBe(1);
  expect(kept).toHaveLength(4);
});
