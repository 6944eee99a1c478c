import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "#evidence";
import { scratch } from "../../../../testing/project.js";
import { Source } from "./source.js";

const open = (bytes) => new Source(join(scratch({ file: bytes }), "file"));
const textOf = (source) => [...source.pieces()].join("");

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
];

test("every encoding, line ending and gzip gives the same text, wherever the blocks break", () => {
  const saved = fc.record({
    pad: fc.constantFrom(2 ** 15, 2 ** 16, 2 ** 18).chain((edge) => fc.integer({ min: edge - 12, max: edge })),
    lines: fc.array(fc.string({ unit: fc.constantFrom("a", "é", "€", "😀", " ") }), { minLength: 1 }),
    ending: fc.constantFrom("\n", "\r\n", "\r"),
    encode: fc.constantFrom(...ENCODINGS),
    gzip: fc.boolean(),
  });
  const property = fc.property(saved, ({ pad, lines, ending, encode, gzip }) => {
    const all = ["x".repeat(pad), ...lines];
    const plain = encode(all.join(ending));
    const bytes = gzip ? gzipSync(plain) : plain;
    const source = open(bytes);
    expect(textOf(source) === all.join("\n")).toBe(true);
    expect([source.finish(), source.cutShort]).toEqual([sha256(bytes), false]);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("lines keep their numbers past blank ones, and the last says whether it ended", () => {
  expect([...open("a\r\n\r\n \t\r\n\ufeffb\rc").lines()]).toEqual([
    { text: "a", number: 1, ended: true },
    { text: "b", number: 4, ended: true },
    { text: "c", number: 5, ended: false },
  ]);
});

test("gzip members that were joined are all read, even when one ends with a block", () => {
  const overhead = gzipSync("a", { level: 0 }).length - 1;
  const first = "a".repeat(2 ** 14 - overhead);
  const source = open(Buffer.concat([gzipSync(first, { level: 0 }), gzipSync("b"), Buffer.alloc(9), gzipSync("c")]));
  expect(textOf(source)).toBe(`${first}bc`);
});

test("gzip that is cut short gives its intact part and says so, and a changed byte is refused", () => {
  const bytes = gzipSync("one\ntwo\n");
  const source = open(bytes.subarray(0, -4));
  expect([textOf(source), source.cutShort]).toEqual(["one\ntwo\n", true]);
  bytes[bytes.length - 6] ^= 1;
  expect(() => open(bytes)).toThrow(/file: the gzip data is damaged/);
});

test("text that Windows saved as ANSI is refused, with its line and the remedy", () => {
  expect(() => open(Buffer.from("tea\ncaf\xe9\n", "latin1"))).toThrow(
    /file:2: these bytes are not UTF-8: save the file as UTF-8/,
  );
});

test("a bad byte in UTF-8 is refused by line, and a character cut in two is cut short", () => {
  expect(() => open(Buffer.concat([Buffer.from("é\n\n"), Buffer.of(0xff, 0x0a)]))).toThrow(/file:3: .* not UTF-8/);
  const source = open(Buffer.from("abc€").subarray(0, -1));
  expect([textOf(source), source.cutShort]).toEqual(["abc", true]);
});
