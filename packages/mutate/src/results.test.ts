import { expect, test } from "vitest";
import { exitCodeFor } from "./results.js";

test.each([
  ["killed equivalent", undefined, "PASS", 0],
  ["killed inconclusive", undefined, "PASS", 3],
  ["survived inconclusive", undefined, "PASS", 1],
  ["not-reached", undefined, "PASS", 1],
  ["survived stale", undefined, "PASS", 2],
  ["killed survived equivalent", 50, "PASS", 0],
  ["killed survived not-reached", 50, "PASS", 1],
  ["killed inconclusive", 51, "PASS", 3],
  ["killed stale", 0, "PASS", 2],
  ["", 0, "PASS", 3],
  ["inconclusive", 0, "FAIL", 1],
  ["inconclusive", 0, "INCONCLUSIVE", 3],
])("%s, with a least score of %s and a baseline that is %s, exits %i", (statuses, minScore, verdict, code) => {
  const results = {
    baselines: [{ receipt: { verdict } }],
    mutants: (statuses.match(/\S+/g) ?? []).map((status) => ({ status })),
  };
  expect(exitCodeFor(results, minScore)).toBe(code);
});
