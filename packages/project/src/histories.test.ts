import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readReceipt, sha256 } from "#evidence";
import { scratch } from "../../../testing/project.js";
import { judgeFiles } from "./judge-files.js";

/** One process's operations, each as its function, its value and how it ended. */
const historyOf = (...rows) =>
  rows
    .map(([f, value, type = "ok"]) => `0 :invoke :${f} ${f === "read" ? "nil" : value}\n0 :${type} :${f} ${value}\n`)
    .join("");
const GOOD = historyOf(["write", 1], ["read", 1]);
const STALE = historyOf(["write", 1], ["write", 2], ["read", 1]);

function folderOf(files) {
  const folder = scratch(files);
  const out = join(scratch(), "out");
  const judge = (paths, options) =>
    judgeFiles(
      paths.map((path) => (path.startsWith(out) ? path : join(folder, path))),
      { out, ...options },
    );
  const verdict = async (path, options) => (await judge([path], options))[0].receipt.verdict;
  return { folder, out, judge, verdict };
}

test("a history's receipt is imported from its digest, and is judged again by its own settings", async () => {
  const text = historyOf(["read", 7]);
  const { judge, verdict } = folderOf({ h: text });
  expect(await verdict("h", { model: "register" })).toBe("FAIL");
  const [{ path }] = await judge(["h"], { model: "register", initial: 7 });
  const receipt = readReceipt(path);
  expect(receipt).toMatchObject({ kind: "history", verdict: "PASS", settings: { model: "register", initial: 7 } });
  expect(receipt.parents).toEqual([{ relation: "imported-from", digest: sha256(text) }]);

  const [again] = await judge([path]);
  expect(again.receipt).toMatchObject({
    verdict: "PASS",
    parents: [{ relation: "rejudged-from", digest: receipt.digest }],
  });
  expect(await verdict(path, { initial: null })).toBe("FAIL");
  expect(await verdict(path, { model: "cas-register" })).toBe("FAIL");
});

test("a convention changes the verdict and leaves the record as it was", async () => {
  const { judge, verdict } = folderOf({
    cas: historyOf(["write", 1], ["cas", "[1 2]", "fail"]),
    nil: historyOf(["write", 1], ["read", "nil"]),
  });
  const model = "cas-register";
  expect([await verdict("cas", { model }), await verdict("nil", { model })]).toEqual(["PASS", "FAIL"]);
  expect(await verdict("nil", { model, conventions: ["knossos"] })).toBe("PASS");
  const [{ receipt, path }] = await judge(["cas"], { model, conventions: ["porcupine"] });
  expect([receipt.verdict, receipt.runs[0].events[1].outcome]).toEqual(["FAIL", "refused"]);
  expect((await judge([path]))[0].receipt).toMatchObject({
    verdict: "FAIL",
    notes: [expect.stringMatching(/Porcupine/)],
  });
  expect((await judge([path], { conventions: ["jepsen"] }))[0].receipt).toMatchObject({ verdict: "PASS", notes: [] });
});

test("a cut file or a spent budget is never PASS, and a counterexample before a cut is still FAIL", async () => {
  const { verdict } = folderOf({ whole: GOOD, good: `${GOOD}0 :invo`, stale: `${STALE}0 :invo` });
  const model = "register";
  expect(await verdict("whole", { model, budget: 1 })).toBe("INCONCLUSIVE");
  expect([await verdict("good", { model }), await verdict("stale", { model })]).toEqual(["INCONCLUSIVE", "FAIL"]);
});

test("files, folders and receipts are judged in the order given, and what a folder passes over is told", async () => {
  const store = { "store/history.txt": STALE, "store/results.edn": "{:valid? false}", "store/n1/etcd.log": "started" };
  const { folder, judge } = folderOf({ z: GOOD, ...store });
  const [{ path }] = await judge(["z"], { model: "register" });
  const passedOver = [];
  const results = await judge(["z", "store", path], {
    model: "register",
    onPassedOver: (file) => passedOver.push(file),
  });
  expect(results.map(({ receipt }) => receipt.verdict)).toEqual(["PASS", "FAIL", "PASS"]);
  expect(passedOver).toEqual([join(folder, "store/n1/etcd.log")]);
});

test.each([
  [{ h: GOOD + historyOf(["cas", "[1 2]", "fail"]) }, { model: "register" }, /h:5: .* not know the operation "cas"/],
  [{ h: GOOD }, {}, /say how to judge/],
  [{ h: GOOD }, { model: "stack" }, /no model "stack"/],
  [{ h: historyOf(["add", 1]) }, { model: "counter", initial: "x" }, /needs a number/],
  [{ "h/a.log": GOOD, "h/b.edn": "" }, { model: "register" }, /b.edn:1: the file has no operations/],
])("bad input writes nothing: %#", async (files, options, message) => {
  const { judge, out } = folderOf(files);
  await expect(judge(["h"], options)).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});
