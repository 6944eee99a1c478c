import { decode, encode } from "#evidence";
import { expect, test } from "vitest";
import { did, incident, run, seen, verdictOf } from "./fixtures/runs.js";
import { always, events, judgeRun, observations } from "./index.js";

const SECRET = "⟦secret 1⟧";
const reading = (read) => always(events(), (event) => (read(event), true));

test.each([
  ["the whole value", SECRET, (value) => value],
  ["bytes", { body: Buffer.from(`a ${SECRET}`) }, (value) => value.body],
  ["a key", { [SECRET]: 1 }, (value) => Object.keys(value)],
  ["a map", [new Map([["k", SECRET]])], (value) => value[0]],
  ["an object in a set", new Set([{ token: SECRET }]), (value) => [...value][0].token],
  ["an error's message", new Error(SECRET), (value) => value.message],
  ["a list that is searched", [SECRET], (value) => value.includes("x")],
  ["a value that is serialised", { a: { b: SECRET } }, (value) => JSON.stringify(value)],
])("a secret in %s cannot be read unnoticed", (_, value, read) => {
  const claim = reading((event) => read(event.value));
  expect(verdictOf(claim, run([seen("x", value)], { secrets: 1 }))).toBe("INCONCLUSIVE redacted");
});

test("a secret in an event's name or message cannot be read unnoticed", () => {
  const claim = reading((event) => [event.name, event.message]);
  for (const event of [did(`GET /${SECRET}`), incident("uncontrolled", { message: SECRET })]) {
    expect(verdictOf(claim, run([event], { secrets: 1 }))).toBe("INCONCLUSIVE redacted");
  }
});

test("a placeholder is no counterexample in a run whose end was never written", () => {
  const claim = always(observations("x"), ({ value }) => value === "hunter2");
  expect(verdictOf(claim, run([seen("x", SECRET)], { complete: false }))).toBe("INCONCLUSIVE cut-short");
});

test("a gap in a map cannot be reached by way of a cycle", () => {
  const child = {};
  child.owner = new Map(Object.entries({ child, run() {} }));
  const claim = reading(({ value }) => value.child.owner.get("run"));
  expect(verdictOf(claim, run([seen("x", { owner: child.owner, child })]))).toBe("INCONCLUSIVE gap");
});

test("a test that changes an event changes neither the evidence nor another claim's verdict", () => {
  const recorded = run([
    seen("x", [2, 1], { ambient: { pids: [2, 1] } }),
    did("a", [2, 1], { input: [2, 1], error: [2, 1] }),
    incident("uncontrolled", { concerns: [1, 0], error: [2, 1] }),
  ]);
  const before = decode(encode(recorded));
  const sorting = reading((event) => {
    for (const field of [...Object.values(event), event.ambient?.pids]) field?.sort?.();
    event.name = "changed";
  });
  const claims = { sorting, unsorted: always(observations("x"), ({ value }) => value[0] === 2) };
  expect(judgeRun(claims, recorded)).toMatchObject([{ verdict: "PASS" }, { verdict: "PASS" }]);
  expect(recorded).toEqual(before);
});
