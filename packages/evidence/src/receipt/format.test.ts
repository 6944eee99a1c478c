/** Format version 1 is pinned. If one of these fails, users' receipts would break: raise the version instead. */
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../../../testing/project.js";
import { contentOf, observed, sample } from "../fixtures/sample.js";
import { readByThePage } from "../fixtures/second-reader.js";
import { anyValue, TRAPS } from "../fixtures/values.js";
import { evidenceDigest, Gap, readReceipt, writeReceipt } from "../index.js";

const STORED = join(import.meta.dirname, "../fixtures/version-1.receipt");

test("the stored sample of format version 1 reads as it was written", () => {
  const { digest, ...content } = readReceipt(STORED);
  expect(digest).toBe("a94489464f8712a6c5b23e8735acfbb0184b2169c0a99eafb0010f01c107e934");
  expect(content).toEqual(sample());
  deepStrictEqual(content.runs, sample().runs);
});

test("writing the sample again gives the stored bytes", () => {
  expect(readFileSync(writeReceipt(scratch(), sample()).path).toString("hex")).toBe(readFileSync(STORED, "hex"));
});

test("the sample's evidence digest is pinned, before it is stored and after", () => {
  for (const { runs } of [sample(), readReceipt(STORED)])
    expect(evidenceDigest(runs[0])).toBe("5a2f901836e5896aad43d4133ea26ea4060a278e8880cc5d4cf7eb1aba473d72");
});

test("a reader written from the manual reads what Inquest reads", () => {
  const values = [
    ...Object.values(TRAPS),
    ...fc.sample(anyValue, { seed: 10, numRuns: 100 }),
    Buffer.alloc(300_000),
    1,
  ];
  for (const path of [STORED, writeReceipt(scratch(), contentOf(values.map(observed))).path]) {
    deepStrictEqual(
      readByThePage(readFileSync(path), (reason) => new Gap(reason)),
      readReceipt(path),
    );
  }
});
