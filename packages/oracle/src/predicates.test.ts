import { BadInput } from "#evidence";
import fc from "fast-check";
import { expect, test } from "vitest";
import { did, endedBy, run, seen, verdictOf } from "./fixtures/runs.js";
import { actions, always, calls, claim, completes, conforms, eventually, faults, judgeRun } from "./index.js";
import { leadsTo, never, observations, precedes, sometimes } from "./index.js";

const [a, b] = [observations("a"), observations("b")];
const key = ({ value }) => value;
const isZero = ({ value }) => value === 0;

const anyRun = fc
  .array(fc.tuple(fc.constantFrom("a", "b", "c"), fc.nat(2), fc.nat(3)), { maxLength: 8 })
  .chain((steps) => fc.tuple(fc.constant(steps), fc.nat(6)))
  .map(([steps, idle]) => {
    let time = 0;
    const events = steps.map(([name, value, wait]) => seen(name, value, { time: (time += wait) }));
    return run(events, { endTime: time + idle });
  });

const over = (events, holds, otherwise = "FAIL") => (events.length === 0 ? "INCONCLUSIVE" : holds ? "PASS" : otherwise);
const pairs = (first, second) => first.start < second.start && first.value === second.value;

/** Each predicate, beside its meaning in the fewest words. */
const REFERENCES = {
  always: [always(a, isZero), (as) => over(as, as.every(isZero))],
  never: [never(a, isZero), (as) => over(as, !as.some(isZero))],
  eventually: [eventually(a, isZero), (as) => over(as, as.some(isZero))],
  sometimes: [sometimes(a, isZero), (as) => over(as, as.some(isZero), "INCONCLUSIVE")],
  where: [
    always(a.where(isZero), (o) => o.id < 4),
    (as) =>
      over(
        as.filter(isZero),
        as.filter(isZero).every((o) => o.id < 4),
      ),
  ],
  conforms: [
    conforms(a, { maximum: 1 }),
    (as) =>
      over(
        as,
        as.every((o) => o.value <= 1),
      ),
  ],
  leadsTo: [
    leadsTo(a, b),
    (as, bs) =>
      over(
        as,
        as.every((x) => bs.some((y) => x.start < y.start)),
      ),
  ],
  "leadsTo by key": [
    leadsTo(a, b, { key }),
    (as, bs) =>
      over(
        as,
        as.every((x) => bs.some((y) => pairs(x, y))),
      ),
  ],
  "precedes by key": [
    precedes(a, b, { key }),
    (as, bs) =>
      over(
        bs,
        bs.every((y) => as.some((x) => pairs(x, y))),
      ),
  ],
  "leadsTo within a time": [
    leadsTo(a, b, { key, within: 3 }),
    (as, bs, endTime) => {
      const open = as.filter((x) => !bs.some((y) => pairs(x, y) && y.time - x.time <= 3));
      return over(as, open.length === 0, open.some((x) => endTime - x.time > 3) ? "FAIL" : "INCONCLUSIVE");
    },
  ],
};

test.each(Object.entries(REFERENCES))("%s agrees with its simple version, and cites events", (_, [each, simply]) => {
  const verdicts = new Set();
  const property = fc.property(anyRun, (one) => {
    const [as, bs] = ["a", "b"].map((name) => one.events.filter((event) => event.name === name));
    const [{ verdict, cites }] = judgeRun({ each }, one);
    verdicts.add(verdict);
    const isCited = cites.length > 0 && cites.every((id) => one.events[id].name !== "c");
    return verdict === simply(as, bs, one.endTime) && (verdict === "INCONCLUSIVE" || isCited);
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
  expect(verdicts.size).toBe(each.predicate === "sometimes" ? 2 : 3);
});

test("no part of a passing run's record is FAIL or PASS once it is cut short", () => {
  const property = fc.property(anyRun, fc.nat(8), (whole, kept) => {
    const part = { ...whole, events: whole.events.slice(0, kept), complete: false };
    return Object.values(REFERENCES).every(
      ([each]) => verdictOf(each, whole) !== "PASS" || verdictOf(each, part).startsWith("INCONCLUSIVE"),
    );
  });
  fc.assert(property, { seed: 6, numRuns: 200 });
});

test("selectors go by kind and name", () => {
  const recorded = run([did("n"), did("n", 0, { kind: "call" }), seen("n"), { kind: "fault", name: "n" }, did("m")]);
  const selected = [actions("n"), calls("n"), observations("n"), faults("n"), actions()].map(
    (selector) => always(selector, () => true).judge(recorded).cites,
  );
  expect(selected).toEqual([[0], [1], [2], [3], [0, 4]]);
});

test("keys pair by value, whatever the order of their fields", () => {
  const shared = [1];
  const pair = (first, second) => verdictOf(leadsTo(a, b, { key }), run([seen("a", first), seen("b", second)]));
  expect(pair({ x: shared, y: shared }, { y: [1], x: [1] })).toBe("PASS");
  expect([pair(0, -0), pair(new Date(1), new Date(1)), pair(Buffer.of(1), Uint8Array.of(1))]).toEqual([
    "PASS",
    "PASS",
    "PASS",
  ]);
  for (const other of ["1", 1n, [1], new Date(1)]) expect(pair(1, other)).toBe("FAIL never-happened");
  expect(pair(["a,b"], ["a", "b"])).toBe("FAIL never-happened");
});

test("each side can have its own key", () => {
  const recorded = run([seen("a", { id: 1 }), seen("b", { of: 1 })]);
  const options = { key: [({ value }) => value.id, ({ value }) => value.of] };
  expect([leadsTo(a, b, options), precedes(a, b, options)].map((each) => verdictOf(each, recorded))).toEqual([
    "PASS",
    "PASS",
  ]);
});

test.each([
  ["undefined", (event) => event.misspelt],
  ["a function", (event) => event.value.toString],
  ["a URL", (event) => new URL(`http://localhost/${event.value}`)],
  ["a promise", async (event) => event.value],
])("a key that is %s pairs nothing", (_, unusable) => {
  const recorded = run([seen("a", 1), seen("b", 2)]);
  expect(verdictOf(leadsTo(a, b, { key: unusable }), recorded)).toBe("INCONCLUSIVE predicate-error");
});

test("a partner that cannot be read, or began at the same place, leaves a doubt and no FAIL", () => {
  expect(verdictOf(leadsTo(a, b, { key }), run([seen("a", 1), seen("b", () => 1)]))).toBe("INCONCLUSIVE gap");
  const together = run([seen("a"), seen("b", 0, { start: 0 })]);
  for (const each of [leadsTo(a, b), precedes(a, b)]) expect(verdictOf(each, together)).toBe("INCONCLUSIVE unordered");
  expect(verdictOf(leadsTo(a, a), run([seen("a")]))).toBe("FAIL never-happened");
});

test("conforms coerces nothing, checks formats, and names the place", () => {
  const schema = { type: "object", properties: { n: { type: "number" }, at: { format: "date" } }, required: ["n"] };
  const judge = (value) => conforms(a, schema).judge(run([seen("a", value)]));
  expect(judge({ n: 1, at: "2026-01-02" }).verdict).toBe("PASS");
  expect(judge({ n: "1" })).toMatchObject({ verdict: "FAIL", message: "/n must be number" });
  for (const value of [{ n: NaN }, { n: 1, at: "soon" }, {}, undefined]) expect(judge(value).verdict).toBe("FAIL");
});

test("conforms has nothing to check in an action that threw", () => {
  const threw = did("f", undefined, { outcome: "error" });
  const numeric = conforms(actions("f"), { type: "number" });
  expect(verdictOf(numeric, run([threw, did("f", 1)]))).toBe("PASS");
  expect(verdictOf(numeric, run([threw]))).toBe("INCONCLUSIVE no-evidence");
});

test("conforms reads each dialect, and refuses a schema that would accept everything by mistake", () => {
  for (const dialect of ["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2019-09/schema"]) {
    const tuple = conforms(a, { $schema: dialect, items: [{ type: "string" }] });
    expect(verdictOf(tuple, run([seen("a", [1])]))).toBe("FAIL counterexample");
  }
  for (const schema of [{ requried: ["n"] }, { $async: true }, { $schema: 7 }, undefined]) {
    expect(() => conforms(a, schema)).toThrow(BadInput);
  }
});

test("a rule of one's own can cite, explain, or say that it cannot tell", () => {
  const judge = (answer) => claim(a, () => answer).judge(run([seen("a"), seen("a")]));
  expect(judge(true)).toMatchObject({ verdict: "PASS", cites: [0, 1] });
  expect(judge({ holds: false, cites: [1], message: "why" })).toMatchObject({
    verdict: "FAIL",
    cites: [1],
    message: "why",
  });
  expect(judge({ inconclusive: "too-few" })).toMatchObject({ verdict: "INCONCLUSIVE", reason: "too-few" });
  for (const answer of [{ holds: "yes" }, { holds: true, cites: [2] }, { holds: true, cites: 1 }, null]) {
    expect(judge(answer).reason).toBe("predicate-error");
  }
});

test("each predicate reads an event a bounded number of times, however long the run", () => {
  const claims = { ...Object.values(REFERENCES).map(([each]) => each), completes, own: claim(a, () => true) };
  const readsPerEvent = (length, make) => {
    let reads = 0;
    const recorded = make(Array.from({ length }, (_, at) => seen(at < length / 4 ? "b" : "a", 0)));
    const counting = { get: (event, field) => (reads++, event[field]) };
    judgeRun(claims, { ...recorded, events: recorded.events.map((event) => new Proxy(event, counting)) });
    return reads / length;
  };
  for (const make of [run, (events) => endedBy("timeout", events), (events) => endedBy("gap", events)]) {
    expect(readsPerEvent(800, make)).toBeLessThan(1.5 * readsPerEvent(100, make));
  }
});
