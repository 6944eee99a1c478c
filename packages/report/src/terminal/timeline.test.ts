import fc from "fast-check";
import { expect, test } from "vitest";
import { runOf } from "#evidence";
import { overdraft, staleRead, Tape } from "../fixtures/receipts.js";
import { excerptOf } from "../story/excerpt.js";
import { plain } from "./style.js";
import { timelineLines } from "./timeline.js";

const told = (run, cites = [], limit = 30) =>
  timelineLines(run, excerptOf(run, [{ cites }], limit), cites, plain).map((line) => line.trim().replace(/ +/g, " "));
const virtual = (tape, rest) => runOf(tape.events, { clock: "virtual", ...rest });

test("a race is told in the order in which calls took effect", () => {
  expect(told(overdraft().runs[0], [6])).toEqual([
    "#0 ann withdraw(51) … bank.scenario.ts:20",
    "#2 bob withdraw(51) … bank.scenario.ts:20",
    '#1 ann store.get("joint") → 100 bank.ts:20',
    '#3 bob store.get("joint") → 100 bank.ts:20',
    "#1 ann … store.get replies",
    '#4 ann store.set("joint", 49) → ok bank.ts:22',
    "#0 ann … withdraw(51) → true",
    "#3 bob … store.get replies",
    '#5 bob store.set("joint", 49) → ok bank.ts:22',
    "#2 bob … withdraw(51) → true",
    "▶ #6 inspect paid out = 102 bank.scenario.ts:25",
  ]);
});

test("a call that was made first but took effect last is told last, and a late reply is a step", () => {
  const tape = new Tape();
  const [read, write] = [tape.begin("call", "a", "get", []), tape.begin("call", "b", "set", [2])];
  tape.effect(write);
  tape.end(tape.effect(read), 2);
  tape.end(write);
  expect(told(virtual(tape))).toEqual(["#1 b set(2) → ok", "#0 a get() → 2", "#1 b … set replies"]);
});

test("a call that blocked on a lock has its outcome where it returned", () => {
  const tape = new Tape();
  const update = tape.effect(tape.begin("call", "a", "query", ["UPDATE"]));
  tape.end(tape.effect(tape.begin("call", "b", "query", ["COMMIT"])));
  tape.end(update, 1);
  const schedule = [{ actor: "a", point: "blocked", name: "query", nth: 1 }];
  expect(told(virtual(tape, { schedule }))).toEqual(["#0 a UPDATE …", "#1 b COMMIT → ok", "#0 a … UPDATE → 1"]);
});

test("faults, unknown outcomes and the clock are shown", () => {
  const tape = new Tape();
  const charge = tape.effect(tape.begin("call", "buyer", "charge", [5]));
  tape.add("fault", "buyer", "lose-reply", { target: "charge" });
  tape.end(charge, new Error("lost"), "unknown");
  tape.time = 150_000;
  tape.begin("call", "buyer", "charge", [5]);
  expect(told(virtual(tape))).toEqual([
    "#0 0 ms buyer charge(5) …",
    "#1 buyer fault: lose-reply on charge",
    "#0 buyer … charge(5) → unknown (Error: lost)",
    "#2 2 min 30 s buyer charge(5) → unknown, no reply",
  ]);
  expect(told(virtual(tape, { clock: "none" })).join()).not.toContain("2 min");
});

test("operations that meet at one place are told as concurrent", () => {
  const tape = new Tape();
  tape.end(tape.begin("action", "a", "write", { f: "write", value: 1 }));
  tape.place--;
  tape.end(tape.begin("action", "b", "read", { f: "read", key: "k" }), null);
  expect(told(runOf(tape.events))).toEqual([
    "#0 a write(1) …",
    '#1 b read("k") …',
    "#0 a … write(1) → ok",
    '#1 b … read("k") → null',
  ]);
});

test("every event, cited or not, is either shown or counted as left out", () => {
  const [run] = staleRead(300).runs;
  const sum = (text, pattern) => [...text.matchAll(pattern)].reduce((all, [, count]) => all + Number(count), 0);
  const property = fc.property(
    fc.uniqueArray(fc.nat(299), { maxLength: 40 }),
    fc.integer({ min: 1, max: 40 }),
    (cites, limit) => {
      const text = told(run, cites, limit).join("\n");
      const shown = new Set(text.match(/#\d+/g)).size;
      expect(shown).toBeLessThanOrEqual(limit);
      expect(shown + sum(text, /(\d+) events? left out/g)).toBe(300);
      const marked = new Set(text.match(/▶ #\d+/g)).size;
      expect(marked).toBe(Math.min(cites.length, limit));
      expect(marked + sum(text, /(\d+) cited events? \w+ not shown/g)).toBe(cites.length);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});
