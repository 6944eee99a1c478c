import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BadInput, runOf } from "#evidence";
import { addRun } from "#oracle";
import { digestModules, sourceDigestOf } from "#project";
import { newFindings } from "#runner";
import { edit, ROOT, scratch } from "../../../testing/project.js";
import { parseAddress } from "./address.js";
import { WorkerList } from "./caller/worker-list.js";
import { Checkout } from "./checkout.js";
import { outcomeIn } from "./jobs/mutant.js";
import { accountOf, findingsIn } from "./jobs/range.js";
import { receiptFromText, receiptToText } from "./receipt-text.js";
import { loadPeers } from "./peers.js";
import { Semaphore } from "./worker/semaphore.js";

describe("an address", () => {
  test("keeps any password, and shows none", () => {
    const property = fc.property(fc.string({ unit: "grapheme", minLength: 1 }), (password) => {
      const address = parseAddress(`rediss://me:${encodeURIComponent(password)}@[::1]:7000/2`, "other");
      const shown = "rediss://[::1]:7000/2";
      expect(address).toEqual({ shown, host: "::1", port: 7000, db: 2, isTls: true, username: "me", password });
    });
    fc.assert(property, { seed: 1 });
  });

  test.each([
    "localhost:6379",
    "http://:sesame@localhost",
    "redis://",
    "redis://me:12#sesame@localhost",
    "redis://me:12/sesame@localhost",
    "redis://:sesame%@localhost",
    "redis://localhost?password=sesame",
  ])("%s is refused without being quoted", (url) => {
    expect(() => parseAddress(url)).toThrow(BadInput);
    expect(() => parseAddress(url)).toThrow(/^(?!.*sesame)--queue takes a URL/);
  });
});

test("the optional packages come from the first folder that has them, and their absence is bad input", () => {
  const own = scratch({
    "node_modules/bullmq/index.js": "exports.isTheirs = true;",
    "node_modules/bullmq/package.json": '{ "version": "6.0.0" }',
  });
  expect(() => loadPeers([own])).toThrow(/needs ioredis 5.0 or later, which is not installed: npm install/);
  expect(loadPeers([own, ROOT]).bullmq).toEqual({ isTheirs: true });
});

describe("a checkout", () => {
  const sourceOf = (root, files) => {
    const modules = digestModules(root, files);
    return { version: "1", turn: 1, files, modules, sourceDigest: sourceDigestOf(modules) };
  };

  test("accepts the same text however it was saved, and refuses once it changes", () => {
    const source = sourceOf(scratch({ "a.ts": "one\ntwo\n" }), ["a.ts"]);
    const checkout = new Checkout(scratch({ "a.ts": "\uFEFFone\r\ntwo\r\n" }), "1");
    expect(checkout.refusalOf(source)).toBeUndefined();
    expect(checkout.refusalOf({ ...source, version: "2" })).toBe("it has Inquest 1, and the caller has 2");
    expect(checkout.refusalOf({ ...source, modules: [] })).toMatch(/source digest does not fit/);
    edit(checkout.root, "a.ts", "one", "won");
    expect(checkout.refusalOf(source)).toBe("its source differs in a.ts");
  });

  test("refuses a path outside the project, though the digest fits", () => {
    const folder = scratch({ "outside.ts": "", "project/a.ts": "" });
    const root = join(folder, "project");
    symlinkSync("../outside.ts", join(root, "link.ts"));
    for (const path of ["../outside.ts", join(folder, "outside.ts"), "link.ts"])
      expect(new Checkout(root, "1").refusalOf(sourceOf(root, [path]))).toMatch(/outside the project/);
  });
});

describe("an answer", () => {
  const header = {
    name: "a",
    kind: "scenario" as const,
    modules: [],
    sourceDigest: "",
    seed: 1,
    createdAt: "",
    parents: [],
  };
  const scenario = { claims: [["claim", "always"]] } as never;
  const range = (to) => ({ seed: 1, strategy: "mix" as const, from: 0, to });

  function findingsOf(runs: [verdict: string, reached: boolean][]) {
    const findings = newFindings(["claim"], "virtual");
    runs.forEach(([verdict, reached], index) => {
      const run = runOf([], { origin: { seed: 1, index, shrinks: [] }, controls: [["store", reached]] });
      addRun(findings.tally, run, [{ verdict, reason: verdict, message: "", cites: [] } as never]);
      findings.schedules.add(2 ** 40 + index);
    });
    return findings;
  }

  test("gives back the findings that went in", () => {
    const runs = fc.array(fc.tuple(fc.constantFrom("PASS", "FAIL", "INCONCLUSIVE"), fc.boolean()));
    const property = fc.property(runs, (given) => {
      const findings = findingsOf(given);
      const back = findingsIn(
        receiptFromText(receiptToText({ ...header, ...accountOf(findings) })),
        scenario,
        range(given.length),
      );
      expect(back).toEqual({ ...findings, modules: [] });
      expect(back.tally.claims[0]!.failure?.run).toBe(back.tally.failed);
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("must account for its whole range, under the same claims", () => {
    const receipt = { ...header, ...accountOf(findingsOf([["PASS", true]])) };
    expect(() => findingsIn(receipt, scenario, range(2))).toThrow("it has 1 runs for a range of 2");
    expect(() => findingsIn(receipt, { claims: [["other", "always"]] }, range(1))).toThrow("other claims");
    expect(() => findingsIn({ ...receipt, runs: [] }, scenario, range(1))).toThrow("a run that it does not hold");
    expect(() => findingsIn({ ...receipt, verdict: "FAIL" }, scenario, range(1))).toThrow("does not follow");
  });

  test("cannot claim a kill without a failing run", () => {
    const receipt = { ...accountOf(findingsOf([["PASS", true]])), settings: { outcome: { status: "killed" } } };
    expect(() => outcomeIn(receipt as never, {} as never)).toThrow("holds no failing run");
  });
});

test("a list of workers counts the slots of the workers that still reply", () => {
  const workerList = new WorkerList();
  workerList.hear({ worker: "silent", turn: 1, slots: 4 });
  const stays = () => workerList.hear({ worker: "stays", turn: 1, slots: 2 });
  stays();
  expect([workerList.workers, workerList.slots]).toEqual([2, 6]);
  for (let beat = 0; beat < 20; beat++) {
    workerList.beat();
    stays();
  }
  expect([workerList.workers, workerList.slots]).toEqual([1, 2]);
});

test("a semaphore lets jobs through in turn, and skips one that was aborted", async () => {
  const semaphore = new Semaphore(1);
  const [log, stop] = [[] as string[], new AbortController()];
  const pass = (name, signal = new AbortController().signal) =>
    semaphore.run(signal, async () => log.push(`${name} in`) && log.push(await Promise.resolve(`${name} out`)));
  const all = Promise.allSettled([pass("a"), pass("b", stop.signal), pass("c")]);
  stop.abort();
  await all;
  await pass("d");
  expect(log).toEqual(["a in", "a out", "c in", "c out", "d in", "d out"]);
});
