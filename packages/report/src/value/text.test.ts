import fc from "fast-check";
import { expect, test } from "vitest";
import { Gap, snapshot } from "#evidence";
import { jsonText, jsonValue } from "./json.js";
import { briefText, wholeText } from "./text.js";

const anything = fc.anything({
  withBigInt: true,
  withBoxedValues: true,
  withDate: true,
  withMap: true,
  withNullPrototype: true,
  withSet: true,
  withSparseArray: true,
  withTypedArray: true,
  stringUnit: "binary",
});
const cycle = { name: "loop" };
cycle.self = cycle;
let doubled = ["leaf"];
for (let level = 0; level < 60; level++) doubled = [doubled, doubled];

test.each([
  [51, "51", 51],
  [-0, "-0", { $number: "-0" }],
  [NaN, "NaN", { $number: "NaN" }],
  [2n ** 64n, "18446744073709551616n", { $bigint: "18446744073709551616" }],
  [{ "a b": [undefined], c: {} }, '{ "a b": [undefined], c: {} }', { "a b": [{ $undefined: true }], c: {} }],
  [new Map([[1, new Set(["x"])]]), 'Map { 1 => Set { "x" } }', { $map: [[1, { $set: ["x"] }]] }],
  [Buffer.from("hé"), 'Buffer(3) "hé"', { $bytes: "aMOp", type: "Buffer" }],
  [Uint8Array.of(0, 255), "Uint8Array(2) <00 ff>", { $bytes: "AP8=", type: "Uint8Array" }],
  [new Date(0), "Date(1970-01-01T00:00:00.000Z)", { $date: "1970-01-01T00:00:00.000Z" }],
  [new Gap("a function"), "⟨not recorded: a function⟩", { $gap: "a function" }],
  [cycle, '{ name: "loop", self: ⟨circular⟩ }', { name: "loop", self: { $ref: "#" } }],
  [Object.assign([], { 4e9: 1 }), "Array(4000000001) { 4000000000: 1 }", { $array: { 4e9: 1, length: 4e9 + 1 } }],
])("value %# has a text and a JSON form", (value, text, json) => {
  expect(briefText(value, 100)).toBe(text);
  expect(wholeText(value)).toBe(text);
  expect(JSON.parse(jsonText(jsonValue(value)))).toEqual(json);
});

test("an error is one line in brief, and whole with its fields and stack", () => {
  const error = snapshot(Object.assign(new TypeError("no\nway"), { code: "E_NO" }));
  expect(briefText(error, 100)).toBe("TypeError: no\\nway");
  expect(wholeText(error)).toMatch(/^TypeError: no\\nway \{ code: "E_NO" \}\n {2}at /);
  expect(jsonValue(error)).toMatchObject({ $error: { name: "TypeError", code: "E_NO" } });
});

test("a value that shares its parts is not multiplied out", () => {
  expect(wholeText(doubled)).toContain("⟨the same as above⟩");
  expect(jsonText(jsonValue(doubled))).toContain('"$ref": "#/0"');
  expect(briefText(doubled, 20)).toBe(`${"[".repeat(20)}…`);
});

test("a brief text is the start of the full line, and is marked exactly when it is cut", () => {
  const property = fc.property(anything, fc.nat(80), (value, length) => {
    const [brief, full] = [briefText(value, length), briefText(value, Infinity)];
    if (full.length <= length) return brief === full;
    expect(brief.at(-1)).toBe("…");
    expect(full.slice(0, brief.length - 1)).toBe(brief.slice(0, -1));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("no form of any value holds a control character, and plain JSON stays as it is", () => {
  const property = fc.property(anything, fc.json({ stringUnit: "binary" }), (value, json) => {
    expect(wholeText(value) + jsonText(jsonValue(value))).not.toMatch(/[^\P{Cc}\n]/u);
    const data = JSON.parse(JSON.stringify(JSON.parse(json)));
    expect(JSON.parse(jsonText(jsonValue(data)))).toEqual(data);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
