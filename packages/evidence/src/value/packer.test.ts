import fc from "fast-check";
import { Packr } from "msgpackr";
import { expect, test } from "vitest";
import { Packer } from "./packer.js";

const reference = new Packr({ useRecords: false });
const packer = new Packer();

function write(value) {
  if (typeof value === "number") packer.number(value);
  else if (typeof value === "string") void (packer.ascii(value) || packer.text(value));
  else if (Buffer.isBuffer(value)) packer.binary(value);
  else if (!Array.isArray(value)) packer.constant(value);
  else {
    packer.list(value.length);
    value.forEach(write);
  }
}

function isAsReference(value) {
  write(value);
  return packer.take().equals(reference.pack(value));
}

const around = (...edges) => edges.flatMap((edge) => [edge - 1, edge, edge + 1]);

test("each number, text, list and run of bytes at the edge of a width is written as msgpackr writes it", () => {
  const numbers = around(0, 32, 128, 256, 2 ** 15, 2 ** 16, 2 ** 31, 2 ** 32).flatMap((n) => [n, 0 - n, n + 0.5]);
  expect([...numbers, NaN, Infinity].filter((n) => !isAsReference(n))).toEqual([]);
  const makers = [(n) => "a".repeat(n), (n) => `${"a".repeat(n)}é`, (n) => Buffer.alloc(n, 7), (n) => Array(n).fill(1)];
  const lengths = [...around(1, 16, 31, 96, 255, 2 ** 16 - 1), 2 ** 21, 3];
  expect(lengths.filter((n) => !makers.every((make) => isAsReference(make(n))))).toEqual([]);
});

test("any tree is written as msgpackr writes it", () => {
  const { tree } = fc.letrec((self) => ({
    tree: fc.oneof(
      fc.constantFrom(null, true, false),
      fc.integer(),
      fc.double(),
      fc.string({ maxLength: 120 }),
      fc.string({ unit: "binary" }),
      fc.uint8Array().map(Buffer.from),
      fc.array(self("tree"), { maxLength: 4 }),
    ),
  }));
  fc.assert(fc.property(fc.array(tree), isAsReference), { seed: 1, numRuns: 200 });
});
