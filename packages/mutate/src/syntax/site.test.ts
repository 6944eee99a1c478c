import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { instrument } from "./instrument.js";
import { siteOf } from "./site.js";
import { parse } from "./tree.js";

/** Runs a program with a probe at a site, if one is given. */
function run(parsed, site) {
  const logs = [];
  let [laps, reached] = [0, false];
  const probes = {
    at: () => void (reached = true),
    lap: () => void (++laps > 50 && expect.unreachable()),
    begin() {},
    end() {},
  };
  try {
    runInNewContext(instrument(parsed, site ? [[0, site]] : []), {
      log: (x) => logs.push(String(x?.name ?? x)),
      __inquest: probes,
    });
  } catch (error) {
    logs.push(error.name);
  }
  return { reached, logs: logs.join() };
}

function reach(text, find, replace) {
  const [before, after] = [text, text.replace(find, replace)].map((each) => parse("a.js", each));
  const sites = siteOf(before, after);
  return [run(before, sites.before).reached, run(after, sites.after).reached];
}

test.each([
  ["a function that is not called", "function f() { return 1 }", "1", "2"],
  ["its parameters", "function f(a) { return 1 }", "(a)", "(a, b)"],
  ["an arrow's body", "const f = () => 1", "1", "20"],
  ["a branch that is not taken", "if (false) log(1); else log(2)", "log(1)", "throw 1"],
  ["an arm of a conditional", "log(true ? 1 : 2)", "2", "3 + 4"],
  ["a right operand", "log(true || 2)", "2", "f()"],
  ["a statement after a return", "(() => { if (true) return; log(1); })()", "log(1);", ""],
  ["a statement added there", "(() => { return; })()", "return;", "return; log(1);"],
  ["a catch", "try { log(1) } catch { log(2) }", "log(2)", ""],
  ["a case", "switch (1) { case 1: break; case 2: log(2) }", "log(2)", "log(3)"],
  ["a default value", "((a = 1) => a)(2)", "1", "3"],
  ["a field of a class that has no instance", "class A { a = 1 }", "1", "2"],
  ["an empty loop", "for (const a of []) log(a)", "log(a)", "break"],
  [
    "code that `find` spans, and does not change",
    "log(1); if (false) { log(2) }",
    /log\(1.*2/,
    "log(1); if (false) { log(3",
  ],
])("a change to %s never runs", (_, text, find, replace) => {
  expect(reach(text, find, replace)).toEqual([false, false]);
});

test.each([
  ["a condition", "if (false) log(1)", "false", "true"],
  ["a deleted statement", "log(1); log(2)", "log(2)", ""],
  ["the shape of a branch that is not taken", "if (false) { log(1) }", "{ log", "{ } else { log"],
  ["a function that is hoisted past a return", "(() => { log(f()); return; function f() {} })()", "f() {}", "g() {}"],
  ["the grouping of an operand", "log(false && 1)", "1", "1 || 2"],
  ["a file with a hashbang and a directive", "#!/bin/node\n'use strict'\nlog(1)", "log(1)", ""],
])("a change to %s runs", (_, text, find, replace) => {
  expect(reach(text, find, replace)).toEqual([true, true]);
});

const TOKENS = `function f ( a , b = 1 ) { if ( a ) { return a ? b : 2 ; } else log ( 3 ) ; return g ( ) ; log ( 4 ) ;
  function g ( ) { return a && b || 5 ; } } const h = ( ) => 6 ; for ( let i = 0 ; i < 1 ; i ++ ) { try { log ( f ( i ) ) ; }
  catch { log ( h ( ) ) ; } } switch ( 1 ) { case 0 : log ( 7 ) ; case 1 : log ( h ) ; break ; default : log ( 8 ) ; }`.split(
  /\s+/,
);
const PIECES = [
  ...new Set(TOKENS),
  "} else {",
  "} {",
  "log ( 9 ) ;",
  "var log ;",
  "let a ;",
  "function log ( ) { }",
  "async",
  "|| 1",
];

test("a change that a probe does not see run changes nothing, and a probe changes nothing", () => {
  const before = parse("a.mjs", TOKENS.join(" "));
  const original = run(before).logs;
  const edits = fc.sample(
    fc.tuple(fc.nat(TOKENS.length), fc.nat(3), fc.array(fc.constantFrom(...PIECES), { maxLength: 1 })),
    { seed: 1, numRuns: 4000 },
  );
  let unseen = 0;
  for (const [at, count, pieces] of edits) {
    const after = parse("a.mjs", TOKENS.toSpliced(at, count, ...pieces).join(" "));
    if (after.error || after.text === before.text) continue;
    const sites = siteOf(before, after);
    const [old, changed, { logs }] = [run(before, sites.before), run(after, sites.after), run(after)];
    expect([old.logs, changed.logs], after.text).toEqual([original, logs]);
    if (!old.reached || !changed.reached) expect(logs, after.text).toBe(original);
    unseen += Number(!old.reached);
  }
  expect(unseen).toBeGreaterThan(30);
});
