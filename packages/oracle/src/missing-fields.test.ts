import { expect, test } from "vitest";
import { run, seen, verdictOf } from "./fixtures/runs.js";
import { always, claim, conclude, eventually, judgeRuns, never, observations, sometimes } from "./index.js";
import { judgeRun } from "./judge.js";
import { addRun, mergeTally, newTally } from "./tally.js";

const accounts = observations("account");
const runWith = (...values) => run(values.map((value) => seen("account", value)));
const plain = runWith({
  kind: "debit",
  cents: -5,
  owner: { name: "ann" },
  items: [{ price: 1 }],
  tags: new Set(),
  byName: new Map([["ann", { cents: 1 }]]),
});
const MISSING = "INCONCLUSIVE missing-field";
const isOverdrawn = (account) => account.balance < 0;

test.each([
  (o) => o.value.balance < 0,
  (o) => o.balance < 0,
  ({ value: { balance } }) => 0 > balance,
  (o) => o.value.owner.age > 200,
  (o) => o.value.kind === "debit" && o.value.balance < 0,
  (o) => 0 > o.value.balance || o.value.cents > 0,
  (o) => o.value.items.some((item) => item.cost > 9),
  (o) => o.value.tags.length > 3,
  (o) => Math.abs(o.value.balance) > 9,
  (o) => /^x/.test(o.value.state),
  (o) => `${o.value.state}` === "x",
  (o) => isOverdrawn(o.value),
  (o) => o.value.cents.amount < 0,
  ({ value: { kind } }) => kind.size > 9,
  (o) => o.value.byName.get("ann").balance < 0,
  (o) => [...o.value.byName.values()].some(isOverdrawn),
])("never(%s) is no PASS", (check) => {
  expect(verdictOf(never(accounts, check), plain)).toBe(MISSING);
});

test.each([
  (o) => o.value.cents > 0,
  (o) => o.value.balance !== undefined,
  (o) => !!o.value.balance,
  (o) => "balance" in o.value && o.value.balance < 0,
  (o) => o.value.balance !== undefined && o.value.balance < 0,
  (o) => (o.value.balance ?? 0) < 0,
  (o) => (o.value["balance"] || 0) < 0,
  ({ value: { balance = 0 } }) => balance < 0,
  ({ value: { balance: left } }) => left !== undefined && left < 0,
  ({ value: { balance } }) => (balance ? balance < 0 : false),
  (o) => {
    const left = o.value.balance;
    if (!left) return false;
    return left < 0;
  },
  (o) => o.value.error?.code > 500,
  (o) => o.value.state === "lost",
  (o) => o.value.items[3] > 1,
  (o) => o.value.kind.length > 9 || o.value.kind.startsWith("x"),
  (o) => o.value.kind !== "debit" && o.value.kind.code > 9,
  (o) => o.value.byName.get("ann").cents < 0,
  (o) => structuredClone(o.value).cents > 0,
  (o) => JSON.stringify(o.value) === "",
])("never(%s) is a PASS", (check) => {
  expect(verdictOf(never(accounts, check), plain)).toBe("PASS");
});

test("every predicate with a test has the rule, and a FAIL stands", () => {
  const isSound = (o) => !(o.value.balance < 0);
  for (const predicate of [always, eventually, sometimes])
    expect(verdictOf(predicate(accounts, isSound), plain)).toBe(MISSING);
  expect(
    verdictOf(
      claim(accounts, (all) => all.every(isSound)),
      plain,
    ),
  ).toBe(MISSING);
  expect(
    verdictOf(
      always(accounts, (o) => o.value.balance >= 0),
      plain,
    ),
  ).toBe("FAIL counterexample");
});

test("one match that has the field is enough, in any run; a run that never read it is not", () => {
  const rule = never(accounts, (o) => o.value.kind === "debit" && o.value.balance < 0);
  const [has, other] = [{ kind: "debit", balance: 1 }, { kind: "credit" }];
  expect(verdictOf(rule, runWith({ kind: "debit" }, { ...other, balance: 1 }))).toBe("PASS");
  expect(verdictOf(rule, plain, runWith(has))).toBe("PASS");
  expect(verdictOf(rule, runWith(other), plain)).toBe(MISSING);

  const tallyOf = (runs) => {
    const tally = newTally(["rule"]);
    for (const each of runs) addRun(tally, each, judgeRun({ rule }, each));
    return tally;
  };
  const tally = tallyOf(Array.from({ length: 5 }, () => runWith({ kind: "debit" })));
  mergeTally(tally, tallyOf([runWith(other), runWith(has)]));
  const { verdict, runs } = conclude(tally);
  expect([verdict, judgeRuns({ rule }, runs).verdict]).toEqual(["PASS", "PASS"]);
});
