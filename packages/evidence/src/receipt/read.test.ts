import { deepStrictEqual } from "node:assert";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../../testing/project.js";
import { acted, contentOf, observed, sample } from "../fixtures/sample.js";
import { nested, TRAPS } from "../fixtures/values.js";
import { encode, LIMITS, looksLikeReceipt, ReceiptWriter, runOf, writeReceipt } from "../index.js";
import { FRAME, FrameWriter } from "./frames.js";
import { readReceipt, salvageReceipt, verifyReceipt } from "./read.js";

/** A file with a sound chain over any frames. */
function chained(...frames) {
  const writer = new FrameWriter(join(scratch(), "made.receipt"));
  for (const [type, content] of frames) writer.append(type, Buffer.isBuffer(content) ? content : encode(content));
  writer.close();
  return writer.path;
}

const { runs: _runs, ...parts } = contentOf([]);
const [HEADER, SUMMARY] = [FRAME.header, FRAME.summary].map((type) => [type, parts]);
const [RUN, END] = [FRAME.run, FRAME.runEnd].map((type) => [type, runOf([])]);

test("a receipt reads back as it was written", () => {
  const values = [...Object.values(TRAPS), Buffer.alloc(700_000, 1), "after a full frame"];
  const content = contentOf(values.map(observed));
  const { path, digest } = writeReceipt(scratch(), content);
  const { runs, ...rest } = readReceipt(path);
  deepStrictEqual(runs, content.runs);
  expect(rest).toEqual({ ...parts, digest });
  expect(verifyReceipt(path)).toEqual(rest);
});

test("a value nested past the limit is stored to its gap, and can be read", () => {
  const { path } = writeReceipt(scratch(), contentOf([observed(nested(5000))]));
  expect(JSON.stringify(readReceipt(path).runs[0].events[0].value)).toContain("nested more than 1000 deep");
});

test("a changed byte is refused by naming the frame that holds it", () => {
  const { path } = writeReceipt(scratch(), contentOf([observed("balance 100")]));
  const bytes = readFileSync(path);
  const offset = bytes.indexOf(encode(observed("balance 100"))) - 5;
  bytes.write("9", bytes.indexOf("100", offset));
  writeFileSync(path, bytes);
  for (const read of [readReceipt, verifyReceipt]) {
    expect(() => read(path)).toThrow(`${path}: damaged at byte ${offset}: a frame does not match its checksum`);
  }
});

test("a file cut short shows its intact events, in a run that is not complete", () => {
  const writer = new ReceiptWriter(scratch(), parts);
  writer.beginRun(runOf([]));
  const ends = [0, 1, 2].map((id) => {
    writer.events([observed(id, id)]);
    return readFileSync(writer.path).length;
  });
  truncateSync(writer.path, ends[2] - 1);
  const { header, runs, summary, damage } = salvageReceipt(writer.path);
  writer.discard();
  expect([header.name, summary]).toEqual([parts.name, undefined]);
  expect(runs).toMatchObject([{ events: [{ value: 0 }, { value: 1 }], complete: false, endTime: 1 }]);
  expect(damage).toMatchObject({ kind: "cut-short", offset: ends[1] });
});

test("an action written as it starts is replaced by the one written as it ends", () => {
  const pending = acted({ outcome: "unknown", end: undefined });
  const path = chained(
    HEADER,
    RUN,
    [FRAME.events, pending],
    [FRAME.events, observed(1, 1)],
    [FRAME.events, acted()],
    END,
    SUMMARY,
  );
  expect(readReceipt(path).runs[0].events).toEqual([acted(), observed(1, 1)]);
});

test.each([
  ["no header", [SUMMARY]],
  ["two headers", [HEADER, HEADER, SUMMARY]],
  ["events outside a run", [HEADER, [FRAME.events, observed(1)], SUMMARY]],
  ["a run with no end", [HEADER, RUN, SUMMARY]],
  ["a frame of an unknown type", [HEADER, [0x58, 1], SUMMARY]],
  ["a verdict that is no verdict", [HEADER, [FRAME.summary, { ...parts, verdict: "OK" }]]],
  ["a payload that is not a value", [[FRAME.header, Buffer.of(0xc1)], SUMMARY]],
])("a sound chain with %s is refused", (_, frames) => {
  const path = chained(...frames);
  for (const read of [readReceipt, verifyReceipt])
    expect(() => read(path)).toThrow(/the frame at byte \d+ is not valid/);
});

test.each([
  ["a missing event", observed(1, 1), "event 0 is missing"],
  ["an action with no outcome", acted({ outcome: undefined }), "outcome"],
  ["an event that is no object", 5, "must be object"],
])("reading refuses %s", (_, event, cause) => {
  expect(() => readReceipt(chained(HEADER, RUN, [FRAME.events, event], END, SUMMARY))).toThrow(cause);
});

test("a frame past the size limit is refused from its head alone", () => {
  const path = join(scratch({ "vast.receipt": Buffer.from("INQUEST\x01H\xff\xff\xff\xff", "latin1") }), "vast.receipt");
  expect(() => readReceipt(path)).toThrow(`damaged at byte 8: a frame is past the limit of ${LIMITS.frameBytes} bytes`);
});

test("what is not a receipt is refused by naming the cause", () => {
  const folder = scratch({ text: "hello, world", empty: "", newer: "INQUEST\x02" });
  const causes = {
    text: "not a receipt",
    empty: "not a receipt",
    newer: "receipt format 2",
    gone: "no such file",
    "": "is a folder",
  };
  for (const [name, cause] of Object.entries(causes)) {
    expect(() => readReceipt(join(folder, name))).toThrow(`${join(folder, name)}: ${cause}`);
  }
  const paths = [join(folder, "text"), join(folder, "empty"), writeReceipt(folder, sample()).path];
  expect(paths.map(looksLikeReceipt)).toEqual([false, false, true]);
});
