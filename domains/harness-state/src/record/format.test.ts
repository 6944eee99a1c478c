import fc from "fast-check";
import { expect, test } from "vitest";
import { formatRecord, parseRecord, SCHEMA } from "./format.js";
import { transition } from "./next.js";

const owner = { agent: "ann", harness: "pi", token: "t", seq: 7, ptySession: "p" };
const record = transition(undefined, owner, { state: "active", ask: "question", reason: "why" }, 1000);

test("a record is one line, with st2's fields in st2's order", () => {
  expect(formatRecord(record)).toBe(
    '{"schema":"st2.harness-state.v1","agent":"ann","harness":"pi","state":"active","blockedOn":"human",' +
      '"inputBuffer":"unknown","ask":"question","reason":"why","ptySession":"p","incarnation":"t","seq":7,' +
      '"sinceMs":1000,"writtenAtMs":1000,"transitions":0}\n',
  );
});

test("a record comes back equal, and no part of one reads as a record", () => {
  const property = fc.property(fc.string({ unit: "binary" }), fc.maxSafeNat(), fc.nat(), (text, now, cut) => {
    const written = transition(record, { ...owner, agent: text }, { state: "ended", exit: text }, now);
    const line = formatRecord(written);
    expect(parseRecord(line)).toEqual(written);
    expect(parseRecord(line.slice(0, cut % (line.length - 1)))).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
});

test("an older writer's record takes the defaults, and null is no value", () => {
  const { ask: _ask, incarnation: _incarnation, seq: _seq, ...older } = record;
  const parsed = parseRecord(JSON.stringify({ ...older, reason: null, newer: [1] }));
  expect(parsed).toMatchObject({ schema: SCHEMA, ask: "none", incarnation: "", seq: 0 });
  expect(parsed.reason).toBeUndefined();
});

test.each([
  { seq: -1 },
  { seq: "1" },
  { writtenAtMs: 1.5 },
  { state: 3 },
  { ask: null },
  { exit: 0 },
  { agent: undefined },
])("%o is not a record", (change) => expect(parseRecord(JSON.stringify({ ...record, ...change }))).toBeUndefined());
