import { expect, test } from "vitest";
import { scratch } from "../../../../testing/project.js";
import { contentOf } from "../fixtures/sample.js";
import { lineageOf, verifyReceipt, writeReceipt } from "../index.js";

const parent = (digest, relation = "replay-of") => ({ relation, digest });
const among = (receipts) => new Map(receipts.map((receipt) => [receipt.digest, receipt]));

test("lineage follows parents by digest, and reports an absent one without failing", () => {
  const folder = scratch();
  const write = (parents) => {
    const { path } = writeReceipt(folder, contentOf([], { parents }));
    return { path, ...verifyReceipt(path) };
  };
  const imported = write([parent("00", "imported-from")]);
  const rejudged = write([parent(imported.digest, "rejudged-from")]);
  const child = write([parent(rejudged.digest), parent("11", "mutant-of")]);
  expect(lineageOf(child.parents, among([imported, rejudged]))).toStrictEqual([
    { relation: "replay-of", digest: rejudged.digest, path: rejudged.path, generation: 1 },
    { relation: "rejudged-from", digest: imported.digest, path: imported.path, generation: 2 },
    { relation: "imported-from", digest: "00", generation: 3 },
    { relation: "mutant-of", digest: "11", generation: 1 },
  ]);
});

test("lineage ends on a cycle, and follows a long chain to its end", () => {
  const ring = Array.from({ length: 20_000 }, (_, at) => ({
    path: "",
    digest: `${at}`,
    parents: [parent(`${(at + 1) % 20_000}`)],
  }));
  expect(lineageOf([parent("0")], among(ring))).toHaveLength(20_001);
});
