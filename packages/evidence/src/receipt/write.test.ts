import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { launch, scratch } from "../../../../testing/project.js";
import { contentOf, observed, sample } from "../fixtures/sample.js";
import { BadInput, LIMITS, ReceiptWriter, runOf, salvageReceipt, verifyReceipt, writeReceipt } from "../index.js";

const disk = vi.hoisted(() => ({ writesLeft: Infinity }));

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return {
    ...fs,
    /** A disk that fills in the middle of one write, and then has room again. */
    writeFileSync(file, bytes) {
      if (disk.writesLeft-- !== 0) return fs.writeFileSync(file, bytes);
      fs.writeFileSync(file, bytes.subarray(0, bytes.length / 2));
      throw Object.assign(new Error("no space left on device"), { code: "ENOSPC", syscall: "write" });
    },
  };
});

test("a receipt is named for its scenario and digest, inside its folder", () => {
  const folder = join(scratch(), "new/folder");
  const { digest } = writeReceipt(folder, contentOf([], { name: "../Bank: overdraft" }));
  expect(readdirSync(folder)).toEqual([`bank-overdraft-${digest.slice(0, 12)}.receipt`]);
});

test("a receipt never overwrites a file, nor takes a damaged one for itself", () => {
  const folder = scratch();
  const first = writeReceipt(folder, sample());
  expect(writeReceipt(folder, sample())).toEqual(first);
  expect(readdirSync(folder)).toEqual([basename(first.path)]);
  writeFileSync(first.path, "damaged");
  expect(verifyReceipt(writeReceipt(folder, sample()).path).digest).toBe(first.digest);
  expect(readFileSync(first.path, "utf8")).toBe("damaged");
});

test("a full disk at any write is a clear error, and leaves no file", () => {
  const folder = scratch();
  for (let write = 0; write < 5; write++) {
    disk.writesLeft = write;
    expect(() => writeReceipt(folder, contentOf([observed(1)]))).toThrow(/receipt: the disk is full$/);
    expect(readdirSync(folder)).toEqual([]);
  }
});

test("a writer that met a full disk cannot be sealed, even once there is room", () => {
  const content = contentOf([]);
  const writer = new ReceiptWriter(scratch(), { ...content, runs: undefined });
  writer.beginRun(runOf([]));
  writer.events([observed("kept")]);
  disk.writesLeft = 0;
  expect(() => writer.events([observed("lost", 1)])).toThrow(BadInput);
  expect(() => writer.endRun(runOf([]))).toThrow("the disk is full");
  expect(() => writer.seal(content)).toThrow("the disk is full");
  expect(salvageReceipt(writer.path)).toMatchObject({ runs: [{ events: [{ value: "kept" }] }], damage: {} });
  writer.discard();
});

test("a write that the system really cuts off is a clear error, and leaves no file", async () => {
  const folder = scratch();
  const script = `import { writeReceipt } from "#evidence";
    try { writeReceipt(process.argv[1], { name: "large", runs: [], notes: ["x".repeat(1e6)] }); }
    catch (error) { console.log(error.name, error.message); }`;
  const node = [process.execPath, "--input-type=module", "--eval", script, folder];
  const { stdout } = await launch("sh", ["-c", 'ulimit -f 16 && exec "$@"', "sh", ...node]);
  expect(stdout).toMatch(/^BadInput .*: the file is larger than the system allows/);
  expect(readdirSync(folder)).toEqual([]);
});

test("a folder that cannot be made is bad input", () => {
  expect(() => writeReceipt(join(scratch({ taken: "" }), "taken"), sample())).toThrow("taken: a file is in the way");
});

test("discarding twice, or after sealing, does no harm", () => {
  const writer = new ReceiptWriter(scratch(), contentOf([]));
  const { path, digest } = writer.seal(contentOf([]));
  writer.discard();
  writer.discard();
  expect(verifyReceipt(path).digest).toBe(digest);
});

test("a schedule too long to be read again is refused as it is written", () => {
  const runs = [runOf([], { schedule: Object.assign([], { length: LIMITS.choices + 1 }) })];
  expect(() => writeReceipt(scratch(), contentOf([], { runs }))).toThrow(`past the limit of ${LIMITS.choices}`);
});
