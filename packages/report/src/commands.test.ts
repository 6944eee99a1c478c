/** `show`, `verify` and `report`, as real processes. */
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ReceiptWriter } from "#evidence";
import { inquest, scratch } from "../../../testing/project.js";
import { audit, overdraft, saved } from "./fixtures/receipts.js";

/** What a process leaves when it is killed in mid-run. */
function cutShort(folder) {
  const {
    runs: [run],
    ...header
  } = overdraft();
  const writer = new ReceiptWriter(folder, header);
  writer.beginRun(run);
  writer.events(run.events.slice(0, 4));
  writer.events(run.events.slice(4));
  const bytes = readFileSync(writer.path);
  writer.discard();
  writeFileSync(join(folder, "cut.receipt"), bytes.subarray(0, -9));
  return "cut.receipt";
}

test("show prints verdicts and the cited part of a long run, and all of it on request", async () => {
  const cwd = scratch();
  const { path, receipt } = saved(cwd, audit());
  const [some, all, none] = await Promise.all(
    [[], ["--all"], ["--run", "2"]].map((flags) => inquest(["show", path, ...flags])),
  );
  expect(some).toMatchObject({ code: 0, stdout: expect.stringContaining(receipt.digest) });
  expect(some.stdout).toMatch(/FAIL rule-8[^]*▶ +#41 [^]*left out[^]*▶ #388 [^]*--all/);
  expect(new Set(all.stdout.match(/#\d+/g)).size).toBe(400);
  expect(none).toMatchObject({ code: 2, stderr: expect.stringContaining("there is no run 2: it keeps 1 run") });
});

test("show prints the intact events of a file cut short, with no verdict, and exits 2", async () => {
  const cwd = scratch();
  const path = cutShort(cwd);
  const [text, json] = await Promise.all([[], ["--json"]].map((flags) => inquest(["show", path, ...flags], { cwd })));
  expect(text).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: cut.receipt: cut short.* at byte \d+/),
  });
  expect(text.stdout).toMatch(/^NOT WHOLE bank[^]*4 events, incomplete[^]*bob +store.get\("joint"\) → 100/);
  expect(text.stdout).not.toMatch(/PASS|FAIL|store.set/);
  expect(json.json).toMatchObject({
    whole: false,
    kept: [{ complete: false, events: [{ id: 0 }, {}, {}, { output: 100 }] }],
  });
  expect(json.json).not.toHaveProperty("verdict");
});

test("verify follows lineage to a renamed parent, and an absent one is no failure", async () => {
  const cwd = scratch();
  const absent = { relation: "shrunk-from", digest: "ab".repeat(32) };
  const parent = saved(cwd, overdraft({ parents: [absent] }));
  mkdirSync(join(cwd, "receipts/kept"), { recursive: true });
  renameSync(parent.path, join(cwd, "receipts/kept/old.receipt"));
  saved(join(cwd, "new"), overdraft({ parents: [{ relation: "replay-of", digest: parent.receipt.digest }] }));
  const { code, stdout } = await inquest(["verify", "new"], { cwd });
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /replay-of \w{12} receipts\/kept\/old.receipt\n {4}shrunk-from abababababab \(absent\)\n1 file: 1 whole/,
  );
});

test("verify refuses each damaged file, checks the rest, and exits 2", async () => {
  const cwd = scratch({ "empty.receipt": "" });
  const { path, receipt } = saved(cwd, overdraft());
  const bytes = readFileSync(path);
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(join(cwd, "flipped.receipt"), bytes);
  cutShort(cwd);
  const { code, json, stderr } = await inquest(["verify", ".", "--json"], { cwd });
  expect(code).toBe(2);
  expect(json).toMatchObject({
    whole: false,
    results: [{ whole: true, receiptDigest: receipt.digest }, { whole: false }, { whole: false }, { whole: false }],
  });
  expect(stderr).toMatch(
    /^error: cut.receipt: cut short.*\nerror: empty.receipt: not a receipt.*\nerror: flipped.receipt: /,
  );
});

test("report writes both files, and nothing for a damaged receipt or with no file named", async () => {
  const cwd = scratch();
  saved(join(cwd, "runs"), overdraft());
  const [good, damaged, aimless] = await Promise.all([
    inquest(["report", "runs", "--html", "out/r.html", "--junit", "out/r.xml"], { cwd }),
    inquest(["report", cutShort(cwd), "--html", "no.html"], { cwd }),
    inquest(["report", "runs"], { cwd }),
  ]);
  expect([good.code, damaged.code, aimless.code]).toEqual([0, 2, 2]);
  expect(readFileSync(join(cwd, "out/r.html"), "utf8")).toContain("<title>Inquest: 1 FAIL</title>");
  expect(readFileSync(join(cwd, "out/r.xml"), "utf8")).toContain('failures="1"');
  expect(() => readFileSync(join(cwd, "no.html"))).toThrow(/ENOENT/);
  expect(aimless.stderr).toContain("--html FILE");
});
