import { expect, test } from "vitest";
import { scratch } from "../../../../testing/project.js";
import { contentOf, observed } from "../fixtures/sample.js";
import { LIMITS, readReceipt, runOf, verifyReceipt, writeReceipt } from "../index.js";

test("a schedule that ran into the step limit can be loaded again", () => {
  const schedule = Array.from({ length: LIMITS.steps + 1000 }, (_, at) => ({
    actor: "a",
    point: "call",
    name: "f",
    nth: at + 1,
  }));
  const { path } = writeReceipt(scratch(), contentOf([], { runs: [runOf([], { schedule })] }));
  expect(readReceipt(path).runs[0].schedule.at(-1)).toEqual(schedule.at(-1));
});

test("a run may hold more bytes than a frame can", () => {
  const event = observed(Buffer.alloc(LIMITS.valueBytes, 7));
  const events = Array.from({ length: LIMITS.frameBytes / LIMITS.valueBytes + 1 }, (_, id) => ({ ...event, id }));
  const { path, digest } = writeReceipt(scratch(), contentOf(events));
  expect(verifyReceipt(path).digest).toBe(digest);
});
