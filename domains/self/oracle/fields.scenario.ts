import type { Claim, Observation } from "inquest";
import { type Case, table } from "../table.js";
import { run, values, xs } from "./runs.js";
import { allowsAbsence, always, claim, eventually, holdersOf, never, sometimes } from "./subject.js";

/** The tests read fields that are not there, which is the point. */
// oxlint-disable-next-line typescript/no-explicit-any
type Loose = any;
type Test = (event: Observation<Loose>) => boolean;

/** The fields that a passing claim found, and those that it missed. */
function fieldsOf(passing: Claim, ...all: unknown[]): string {
  const { found, missing } = passing.judge(run(values(...all))).fields!;
  return [found.join(), ...missing.map(({ path, spelt, id }) => `no ${path} as ${spelt} in ${id}`)].join("; ");
}

const use = (test: Test, ...all: unknown[]): string => fieldsOf(never(xs(), test), ...all);
const NO_X = "value; no value.x as value.x in 0";
const FIELD = "x";
const PLACE = 9;
const mapOf = (...items: unknown[]): Map<number, unknown> => new Map(items.map((item, at) => [at + 1, item]));
const isSetAndSound = (amount: number): boolean => amount !== undefined && !(amount < 0);
const isSound: Test = (o) => !(o.value.x < 0);

let callCount = 0;
const counted = (answer: boolean): boolean => ++callCount > 0 && answer;

/** How often a test is called for ten matches: twice for each, and once for each read that is tried. */
function callsOf(test: Test, first: object = {}): string {
  callCount = 0;
  return `${use(test, first, ...Array.from({ length: 9 }, () => ({})))} ${callCount}`;
}

export const fields = table("missing fields", {
  "a field that is used and absent is missing": [
    ["compared", NO_X, () => use((o) => o.value.x < 0, {})],
    ["of a list", NO_X, () => use((o) => o.value.x < 0, [])],
    ["a number of an object", "value; no value.3 as value.3 in 0", () => use((o) => o.value[3] < 0, {})],
    ["named elsewhere", "value; no value.* as value.x in 0", () => use((o) => o.value[FIELD] < 0, {})],
    [
      "of an item",
      "value,value.length; no value.x as value.x in 0",
      () => use((o) => o.value.length > 0 && o.value.some((item: Loose) => item.x < 0), [{}]),
    ],
    ["of a number", NO_X, () => use((o) => o.value.x < 0, 5)],
    ["of a text", NO_X, () => use(({ value }) => value.x < 0, "five")],
    ["of a map's item", NO_X, () => use((o) => o.value.get(1) === 5 && o.value.get(2).x < 0, mapOf(5, {}))],
    [
      "after undefined",
      "value,value.a; no value.x as value.x in 0",
      () => use((o) => o.value.a?.constructor === Object || o.value.x < 0, { a: undefined }),
    ],
    ["after a method", NO_X, () => use((o) => o.value.has(1) || o.value.x < 0, new Map())],
    ["after a symbol", NO_X, () => use((o) => o.value[Symbol.toStringTag] === "Map" && o.value.x < 0, new Map())],
    ["after its class", NO_X, () => use((o) => o.value.constructor === Object && o.value.x < 0, {})],
    ["after an identity", NO_X, () => use((o) => Object.is(o.value, o.value) && o.value.x < 0, {})],
    [
      "after null",
      "value,value.a; no value.x as value.x in 0",
      () => use((o) => o.value.a === null && o.value.x < 0, { a: null }),
    ],
    ["after another miss", NO_X, () => use((o) => o.value.a === 1 || o.value.x < 0, {})],
    ["beside other shapes", `id,${NO_X}`, () => use((o) => o.id === 0 && o.value.x < 0, {}, 5, null, [1, {}])],
    ...Object.entries({ always, eventually, sometimes }).map(([name, predicate]): Case => [
      name,
      NO_X,
      () => fieldsOf(predicate(xs(), isSound), {}),
    ]),
    [
      "a rule",
      NO_X,
      () =>
        fieldsOf(
          claim(xs<Loose>(), (all) => ({ holds: !(all[0]!.value.x < 0), cites: [] })),
          {},
        ),
    ],
  ],

  "a field that may be absent is not": [
    ["present", "value,value.x", () => use((o) => o.value.x < 0, { x: 1 })],
    ["not converted", "value", () => use((o) => o.value.x === 1, {})],
    ["a list's position", "value", () => use((o) => o.value[3] < 0, [], new Uint8Array(1))],
    [
      "a text's position",
      "value,value.length",
      () => use(({ value }) => value.length < 0 || value?.[PLACE] < "", "five"),
    ],
    [
      "in another match's map",
      "id,value,value.x",
      () => use((o) => o.id === 0 && o.value.get(1).x < 0, mapOf({}), mapOf({ x: 1 })),
    ],
    ["with a default", "value,value.a", () => use((o) => (o.value.a.x ?? 0) < 0, { a: {} })],
    ["asked about elsewhere", "value", () => use((o) => isSetAndSound(o.value.x), {})],
    ["in another match", "id,value,value.x", () => use((o) => o.id === 0 && o.value.x < 0, {}, { x: 1 })],
    [
      "in another match's item",
      "id,value,value.x",
      () => use((o) => o.id === 0 && o.value[0].x < 0, [{}], [null, {}, { x: 1 }]),
    ],
    ...Object.entries({ eventually, sometimes }).map(([name, predicate]): Case => [
      `in a match that is not the witness of ${name}`,
      "value,value.x",
      () => fieldsOf(predicate(xs(), isSound), {}, { x: 1 }),
    ]),
    ["beyond a proxy", "value", () => use((o) => structuredClone(o.value).x < 0, {})],
    ["not read", "value", () => use((o) => o.value.a === 1 || (o.value.b ? o.value.c < 0 : false), { c: 1 })],
  ],

  "a test is called again only while that can tell something": [
    ["an unused miss", "value 24", () => callsOf((o) => counted(o.value.x === 1))],
    ["a used one", `${NO_X} 21`, () => callsOf((o) => counted(o.value.x < 0))],
    ["one that was found", "value,value.x 20", () => callsOf((o) => counted(o.value.x < 0), { x: 1 })],
  ],
});

const withSource = (toString: () => string): (() => void) => Object.assign(() => undefined, { toString });
const asks = (source: string): string =>
  String(
    allowsAbsence(
      withSource(() => source),
      "x",
    ),
  );

const ASKING = `(o.x) ?? 0; o["x"] || 0; o.a && o.x && 1; o.x ??= 0; o.x ||= 0; "x" in o; !o.x; typeof o.x; !o?.x
  o.x === undefined; undefined !== o.x; o.x == null; o.x != void 0; o.x?.a; Object.hasOwn(o, "x"); o.x ? 1 : 2
  { const { x = 0 } = o }; { const { x: a } = o, b = !a }; { const { x: a = 0 } = o }; { const a = o.x, b = !a }`;
const NOT_ASKING = `o.x < 0; o.a && o.x; (o.a + o.x) && 1; o.x === 1; 1 === o.x; o.x === o.a; o.x < null; o.x.a; f(o.x)
  o.f(o.x); o.x += 1; -o.x; o.x.a ?? 0; { const a = o.b, [, c] = o.x, d = !a }; { const [a] = o.x, b = !f() }`;
const bodiesIn = (text: string): string[] => text.split(/[;\n] +/);

function sourceReads(): string {
  let reads = 0;
  const test = withSource(() => `(o) => !o.x /* ${reads++} */`);
  return `${["x", "x", "y", "z"].map((field) => allowsAbsence(test, field))} ${reads}`;
}

function holdersIn(source: string): string {
  let reads = 0;
  const test = withSource(() => (reads++, source));
  holdersOf(test);
  return `${[...holdersOf(test)]} ${reads}`;
}

export const sources = table("tests' sources", {
  "a holder is a name that is used only to read fields of": [
    ["read", "a,b 1", () => holdersIn("({ a, b, c }) => a.x < b?.x")],
    ["used as itself too", "b 1", () => holdersIn("({ a, b }) => a.x < b.x + a")],
  ],
  "a test allows a field's absence only if it asks about it": [
    ...bodiesIn(ASKING).map((body): Case => [body, "true", () => asks(`(o) => ${body}`)]),
    ...bodiesIn(NOT_ASKING).map((body): Case => [body, "false", () => asks(`(o) => ${body}`)]),
    ["a method", "true", () => asks("test(o) { return !o.x }")],
    ["a function with no name", "true", () => asks("function (o) { return !o.x }")],
    ["a source is parsed once for each field that it names", "true,true,false,false 2", sourceReads],
  ],
});
