import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../../testing/project.js";
import { sample } from "../fixtures/sample.js";
import { isBadInput, readReceipt, verifyReceipt, writeReceipt } from "../index.js";

const sampleBytes = () => readFileSync(writeReceipt(scratch(), sample()).path);

/** The positions of the files that a reader took for whole, or refused with anything but bad input. */
function notRefused(files) {
  const path = join(scratch(), "changed.receipt");
  const refuses = (read) => {
    try {
      return !read(path);
    } catch (error) {
      return isBadInput(error) && error.message.startsWith(path);
    }
  };
  return files.flatMap((bytes, at) => {
    writeFileSync(path, bytes);
    return refuses(verifyReceipt) && refuses(readReceipt) ? [] : [at];
  });
}

test("a change to any one byte is refused", () => {
  const bytes = sampleBytes();
  const changed = [...bytes].map((byte, at) => Uint8Array.from(bytes).fill(byte ^ (1 << (at % 8)), at, at + 1));
  expect(notRefused([bytes, ...changed])).toEqual([0]);
});

test("dropping any one byte is refused", () => {
  const bytes = sampleBytes();
  expect(notRefused([...bytes.keys()].map((at) => Buffer.from([...bytes].toSpliced(at, 1))))).toEqual([]);
});

test("adding a byte at any place is refused", () => {
  const bytes = sampleBytes();
  const places = [...bytes.keys(), bytes.length];
  expect(notRefused(places.map((at) => Buffer.from([...bytes].toSpliced(at, 0, at % 256))))).toEqual([]);
});

test("a file cut short at any byte is refused", () => {
  const bytes = sampleBytes();
  expect(notRefused([...bytes.keys()].map((at) => bytes.subarray(0, at)))).toEqual([]);
});
