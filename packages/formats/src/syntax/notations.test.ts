import { toEDNStringFromSimpleObject } from "edn-data";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Cursor, CUT } from "./cursor.js";
import { ednValue } from "./edn.js";
import { json } from "./json.js";

const parse = (notation, text) => new Cursor(text).attempt(notation);

test("JSON reads as JSON.parse reads it", () => {
  const property = fc.property(fc.jsonValue({ stringUnit: "binary" }), fc.nat(2), (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    const exact = (_key, item) => (typeof item === "bigint" ? Number(item) : item);
    expect(JSON.stringify(parse(json.record, text), exact, indent)).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("EDN that another library wrote reads back as the same value", () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.constant(null), fc.boolean(), fc.integer(), fc.string({ unit: "binary" })),
      fc.array(tie("tree")),
      fc.dictionary(fc.stringMatching(/^[a-z][a-z0-9?-]*$/), tie("tree"), { noNullPrototype: true }),
    ),
  }));
  const property = fc.property(tree, (value) => {
    expect(parse(ednValue, toEDNStringFromSimpleObject(value))).toEqual(value);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ["[9007199254740993 12N -0 1.5M 1e3 1/4 0x1f ##-Inf]", [9007199254740993n, 12, 0, 1.5, 1000, 0.25, 31, -Infinity]],
  ["(:a :a.b/c java.sql.SQLException \\a \\newline \\u00e9 \\])", ["a", "a.b/c", "java.sql.SQLException", ..."a\né]"]],
  ["#{1 2}", new Set([1, 2])],
  ["[1 #_ 2 #_ #_ 3 4 5 #_ [6]]", [1, 5]],
  ["{0 10, :a nil}", { 0: 10, a: null }],
  ['{1 :a "1" :b}', new Map().set(1, "a").set("1", "b")],
  ["{[1] :a}", new Map().set([1], "a")],
  ["#:a{:b 1 :c/d 2}", { "a/b": 1, "c/d": 2 }],
  ['[#inst "2020-01-01" #error {:cause "x"} ^:m [1] #"a\\d"]', ["2020-01-01", { cause: "x" }, [1], "a\\d"]],
  ['[#object[java.lang.Object 0x10 "x"] #<Atom@1: #<Y 1>>]', [["java.lang.Object", 16, "x"], "Atom@1: #<Y 1>"]],
  ["{:__proto__ 1}", JSON.parse('{"__proto__": 1}')],
])("EDN: %s", (text, value) => {
  expect(parse(ednValue, text)).toEqual(value);
});

test.each(["{:a}", "[1 2}", "[1x]", "{:a 1 :a 2}", '"\\q"', "[: a]", "[#1 2]"])("EDN refuses %s", (text) => {
  expect(() => parse(ednValue, text)).toThrow(expect.objectContaining({ at: expect.any(Number) }));
});

test.each(['{"a": 1 "b": 2}', '{"a": 1, "a": 2}', "[01]", "[nul]", "{a: 1}", '"\\q"', "[1,,2]"])(
  "JSON refuses %s",
  (text) => {
    expect(() => parse(json.record, text)).toThrow(expect.objectContaining({ at: expect.any(Number) }));
  },
);

test("JSON keeps large integers apart, and allows comments and a trailing comma", () => {
  expect(parse(json.record, "[9007199254740993, /* ] */ 1, // ]\n]")).toEqual([9007199254740993n, 1]);
  expect(parse(json.record, '{"a": nu')).toBe(CUT);
});
