import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { derive } from "./derive.js";
import { instrument } from "./instrument.js";
import { OPERATOR_NAMES } from "./operators.js";
import { parse } from "./tree.js";

const changed = (text, { start, end, replace }) => text.slice(0, start) + replace + text.slice(end);
const mutantsOf = (text, operators = OPERATOR_NAMES) =>
  derive(parse("a.ts", text), operators).map((each) => changed(text, each));

test.each([
  ["arithmetic", "x = a + b * c", ["x = a - b * c", "x = a + b / c"]],
  ["arithmetic", 'x = "a" + b', []],
  ["comparison", "x = a < b", ["x = a <= b", "x = a >= b"]],
  ["logical", "x = a && b && c", ["x = (a && b) || c", "x = (a || b) && c"]],
  ["assignment", "a += 1", ["a -= 1"]],
  [
    "condition",
    "if (a) b; while (c) d",
    ["if (true) b; while (c) d", "if (false) b; while (c) d", "if (a) b; while (false) d"],
  ],
  ["literal", 'x = ["", true]', ["x = []", 'x = ["mutant", true]', 'x = ["", false]']],
  ["block", "f = () => { return 1 }", ["f = () => {}"]],
  ["unary", "function f() { return!a++ }", ["function f() { return a++ }", "function f() { return!a-- }"]],
  ["statement", "if (a) b();", ["if (a) ;"]],
  ["method", "x = a.filter(f).some(g)", ["x = a.filter(f).every(g)", "x = a.some(g)"]],
  ["optional-chain", "x = a?.[0]?.b", ["x = a?.[0].b", "x = a[0]?.b"]],
  ["drop-await", "x = await a()", ["x = a()"]],
  ["drop-await", "async function f() { return await a() }", []],
  [
    "drop-await",
    "async function f() { try { return await a() } catch {} }",
    ["async function f() { try { return a() } catch {} }"],
  ],
  ["swap-awaits", "await a()\nconst b = await c()", ["const b = await c();\nawait a();"]],
  ["swap-awaits", "const a = await b(); await c(a);", []],
  [
    "drop-finally",
    "try { a() } finally { b() }; c.finally(d)",
    ["try { a() } finally {}; c.finally(d)", "try { a() } finally { b() }; c"],
  ],
  ["all-to-race", "x = Promise.all(a)", ["x = Promise.race(a)"]],
])("%s on %j", (operator, text, expected) => {
  expect(mutantsOf(text, [operator])).toEqual(expected);
});

test("types, imports, keys and directives are left alone", () => {
  const text = `"use strict"; import a from "a" with { type: "json" }; export * from "b"; export { c as "d" } from "c";
    type T = "a" | true; enum E { A = "a" } declare const d: -1; interface I { "a": 1 }
    class C { "key"() {} } const e = [require("e"), import("f"), tag\`g\`];`;
  expect(mutantsOf(text)).toEqual([text.replace(/\[require.*\]/, "[]")]);
});

/** Awkward on purpose: no semicolons, chains, `this`, labels, a dangling `else`, text over several lines. */
const PROGRAM = `
class Base { constructor(n) { this.n = n } get twice() { return this.n * 2 } }
class Box extends Base {
  items = [3, 1, 2]
  constructor(n) {
    super(n + 1)
    log("made")
  }
  has(x = -1) { return this?.items.some((each) => each === x) }
}
async function main(a, b, c) {
  const box = new Box(a)
  log(box.twice, box?.has(b), box.items.slice(1).sort().length, (box?.has)(2))
  a || b || log("neither")
  a && b && log(c ?? "none")
  !(a > b) || log(\`\${a} is
    more\`)
  log(c?.deep.filter((x) => x > 1).map((x) => x - -1), c?.missing?.(), delete c?.gone)
  outer: for (let i = 0; i < 3; i++)
    for (const j of [0, 1]) {
      if (j >= b) continue outer
      if (i % 2) if (a) log(i)
      else log(-j)
    }
  switch (a) {
    case 1: log({ a, // the first
      b: b + // and more
        1 })
    default: b *= 2
  }
  do b--
  while (b > 0)
  try {
    await log(await Promise.all([a, later(b)]))
    await later(a)
    await later("last")
    if (!c) throw new Error(" no ".trim())
  } catch ({ message }) {
    return!a ? message : typeof absent
  } finally {
    log(Math.min(a, b))
  }
  return b
}
const later = async (x) => { await null; log(x); return x }`;

/** All that a program does for several inputs, with the probe at `active` switched on. */
async function behaviour(source, active) {
  const logs = [];
  let [laps, reached] = [0, false];
  const probes = {
    at: (site) => site === active && (reached = true),
    lap: () => void (++laps > 500 && expect.unreachable("it spins")),
    begin() {},
    end() {},
  };
  const log = (...values) => void logs.push(JSON.stringify(values));
  const main = runInNewContext(`${source}\n;main`, { log, __inquest: probes });
  for (const input of [
    [0, 0],
    [1, 2, { deep: [1, 2], gone: 1 }],
    [2, 1, null],
    [1, 1],
  ]) {
    laps = 0;
    log(await main(...input).catch((error) => error.name), input);
  }
  return { logs, reached };
}

test("a switch does just what its change of text does, and moves no line", async () => {
  const parsed = parse("a.js", PROGRAM);
  const mutants = derive(parsed, OPERATOR_NAMES);
  const survey = instrument(
    parsed,
    mutants.map(({ site }, id) => [id, site]),
  );
  expect(new Set(mutants.map(({ operator }) => operator)).size).toBe(OPERATOR_NAMES.length);
  expect(survey.split("\n").findIndex((line) => line.includes("const later"))).toBe(PROGRAM.split("\n").length - 1);
  const original = (await behaviour(PROGRAM)).logs;
  expect((await behaviour(survey)).logs).toEqual(original);

  let differing = 0;
  for (const [id, mutant] of mutants.entries()) {
    const tree = parse("a.js", changed(PROGRAM, mutant));
    const name = `${PROGRAM.slice(mutant.start, mutant.end)} → ${mutant.replace}`;
    expect(tree.error, name).toBeUndefined();
    const [plain, switched] = [await behaviour(instrument(tree, [])), await behaviour(survey, id)];
    if (mutant.site.alternative !== undefined) expect(switched.logs, name).toEqual(plain.logs);
    if (!switched.reached) expect(plain.logs, name).toEqual(original);
    differing += Number(plain.logs.join() !== original.join());
  }
  expect(differing).toBeGreaterThan(mutants.length / 2);
});
