/** The strictness table of docs/claims.md, row by row. */
import { BadInput } from "#evidence";
import { expect, test } from "vitest";
import { did, endedBy, incident, run, seen, verdictOf } from "./fixtures/runs.js";
import { actions, always, checkClaims, claim, completes, conforms, eventually, events, judgeRun } from "./index.js";
import { leadsTo, never, observations, precedes, sometimes } from "./index.js";

const [x, y] = [observations("x"), observations("y")];
const isOne = ({ value }) => value === 1;

/** Every way in which a user's function meets an event. */
const everyUse = (selector, read) => [
  always(selector, read),
  never(selector, read),
  eventually(selector, read),
  sometimes(selector, read),
  always(selector.where(read), () => true),
  claim(selector, ([event]) => read(event)),
];
const verdictsOf = (claims, one) => [...new Set(claims.map((each) => verdictOf(each, one)))];

test("a recorded counterexample is FAIL, whatever else is missing", () => {
  const damaged = endedBy("timeout", [seen("x", () => 1), incident("gap"), seen("x", 2)]);
  const cited = claim(x, (all) => ({ holds: false, cites: [all[1]] }));
  for (const each of [always(x, isOne), never(x, (o) => o.value === 2), conforms(x, { const: 1 }), cited]) {
    expect(judgeRun({ each }, damaged)).toMatchObject([{ verdict: "FAIL", reason: "counterexample", cites: [2] }]);
  }
});

test("something that never happened is FAIL only in a complete run with no gaps", () => {
  for (const each of [eventually(x, isOne), leadsTo(x, y), claim(x, (all) => all.length === 2)]) {
    expect(verdictOf(each, run([seen("x", 2)]))).toMatch(/^FAIL/);
    expect(verdictOf(each, endedBy("timeout", [seen("x", 2)]))).toBe("INCONCLUSIVE timeout");
    expect(verdictOf(each, run([seen("x", 2), incident("gap")]))).toBe("INCONCLUSIVE gap");
    expect(verdictOf(each, run([seen("x", 2)], { complete: false }))).toBe("INCONCLUSIVE cut-short");
  }
  expect(verdictOf(precedes(y, x), run([incident("gap"), seen("x")]))).toBe("INCONCLUSIVE gap");
});

test("something that never happened is FAIL only once its deadline has passed", () => {
  const soon = leadsTo(x, y, { within: 10 });
  expect(verdictOf(soon, run([seen("x")], { endTime: 10 }))).toBe("INCONCLUSIVE still-pending");
  expect(verdictOf(soon, run([seen("x")], { endTime: 11 }))).toBe("FAIL never-happened");
  expect(verdictOf(soon, run([seen("x"), seen("y", 0, { time: 10 })]))).toBe("PASS");
  expect(verdictOf(soon, run([seen("x"), seen("y", 0, { time: 11 })]))).toBe("FAIL too-late");
  expect(verdictOf(soon, run([seen("x"), seen("y")], { clock: "none" }))).toBe("INCONCLUSIVE no-clock");
});

test("a selector that matches nothing is INCONCLUSIVE, for never too", () => {
  const claims = [...everyUse(x, () => true), conforms(x, true), leadsTo(x, y), precedes(y, x)];
  expect(verdictsOf(claims, run([seen("y"), did("x")]))).toEqual(["INCONCLUSIVE no-evidence"]);
  expect(verdictOf(never(y.where(isOne), isOne), run([seen("y", 2)]))).toBe("INCONCLUSIVE no-evidence");
});

test.each([
  ["throws", (event) => event.value.no.such],
  ["returns nothing", () => undefined],
  ["returns a number", () => 1],
  ["returns an object", () => ({})],
  ["returns a promise", async () => true],
  ["returns a promise that rejects", () => Promise.reject(new Error("late"))],
])("a test that %s is INCONCLUSIVE", (_, read) => {
  expect(verdictsOf(everyUse(x, read), run([seen("x", 1)]))).toEqual(["INCONCLUSIVE predicate-error"]);
});

test.each([
  ["a gap", "gap", did("a", { deep: [() => 1] })],
  ["a redacted value", "redacted", did("a", { deep: ["Bearer ⟦secret 1⟧"] })],
  ["an unknown action's output", "unknown-outcome", did("a", undefined, { outcome: "unknown" })],
])("a test that reads %s is INCONCLUSIVE, even if it catches the error", (_, reason, event) => {
  const read = ({ output }) => output.deep[0] !== undefined;
  const catching = (action) => {
    try {
      return read(action);
    } catch {
      return true;
    }
  };
  const a = actions("a");
  const schema = { properties: { deep: { items: { type: "string" } } } };
  const claims = [...everyUse(a, read), ...everyUse(a, catching), conforms(a, schema), leadsTo(a, a, { key: read })];
  expect(verdictsOf(claims, run([event], { secrets: 1 }))).toEqual([`INCONCLUSIVE ${reason}`]);
});

test("a test may read the outcome of an unknown action, and the fields beside a gap or a secret", () => {
  const input = { run() {}, token: "⟦secret 1⟧", count: 1 };
  const recorded = run([did("a", undefined, { outcome: "unknown" }), seen("x", input)], { secrets: 1 });
  expect(
    verdictOf(
      always(actions("a"), (a) => a.outcome === "unknown"),
      recorded,
    ),
  ).toBe("PASS");
  expect(
    verdictOf(
      always(x, (o) => o.value.count === 1),
      recorded,
    ),
  ).toBe("PASS");
});

test.each(["setup-error", "inspect-error", "timeout", "step-limit", "exited", "interrupted"])(
  "a run that ends in %s passes no claim",
  (ending) => {
    const claims = [always(x, isOne), eventually(x), sometimes(x), conforms(x, true), claim(x, () => true), completes];
    expect(verdictsOf(claims, run([seen("x", 1)]))).toEqual(["PASS"]);
    expect(verdictsOf(claims, endedBy(ending, [seen("x", 1)]))).toEqual([`INCONCLUSIVE ${ending}`]);
  },
);

test("having no claims, or something else in a claim's place, is bad input", () => {
  for (const claims of [undefined, null, {}, [eventually(x)], { plain: () => true }, eventually(x)]) {
    expect(() => checkClaims(claims, "bank")).toThrow(BadInput);
  }
  expect(checkClaims({ completes }, "bank")).toEqual({ completes });
});

test("a predicate with the wrong arguments is bad input", () => {
  const misuses = [
    () => always("x", isOne),
    () => never(x),
    () => x.where("value"),
    () => claim(x, true),
    () => leadsTo(x, y, { within: -1 }),
    () => leadsTo(x, y, { within: "5" }),
    () => precedes(x, y, { key: "id" }),
    () => precedes(x, y, { key: [isOne] }),
  ];
  for (const misuse of misuses) expect(misuse).toThrow(BadInput);
});

test.each(["uncaught-error", "unhandled-rejection", "deadlock"])("completes is FAIL after %s", (name) => {
  const recorded = endedBy("timeout", [did("a"), incident(name, { concerns: [0] })]);
  expect(judgeRun({ completes }, recorded)).toMatchObject([{ verdict: "FAIL", reason: name, cites: [0, 1] }]);
});

test.each(["uncontrolled", "cleanup-error"])("completes is INCONCLUSIVE after %s", (name) => {
  expect(verdictOf(completes, run([incident(name)]))).toBe(`INCONCLUSIVE ${name}`);
});

test("a control that no run reaches is INCONCLUSIVE", () => {
  const [missed, reached] = [false, true].map((flag) => run([], { controls: [["store", flag]] }));
  expect(verdictOf(completes, missed, missed)).toBe("INCONCLUSIVE not-reached");
  expect(verdictOf(completes, missed, reached)).toBe("PASS");
});

test("over many runs any FAIL is FAIL, no evidence is neutral, and any other doubt stands", () => {
  const [good, bad, gap] = [1, 2, () => 1].map((value) => run([seen("x", value)]));
  expect(verdictOf(always(x, isOne), good, gap, bad)).toBe("FAIL counterexample");
  expect(verdictOf(always(x, isOne), run([]), good)).toBe("PASS");
  expect(verdictOf(always(x, isOne), good, gap)).toBe("INCONCLUSIVE gap");
  expect(verdictOf(always(x, isOne), good, endedBy("timeout", []))).toBe("INCONCLUSIVE timeout");
  expect(verdictOf(always(events(), () => true))).toBe("INCONCLUSIVE no-evidence");
});

test("eventually needs its witness in each run, and sometimes in one", () => {
  const [good, bad] = [1, 2].map((value) => run([seen("x", value)]));
  expect(verdictOf(eventually(x, isOne), good, run([]))).toBe("INCONCLUSIVE no-evidence");
  expect(verdictOf(sometimes(x, isOne), bad, run([]), good)).toBe("PASS");
  expect(verdictOf(sometimes(x, isOne), run([]), bad)).toBe("INCONCLUSIVE no-witness");
});
