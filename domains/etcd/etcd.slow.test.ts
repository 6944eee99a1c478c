import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readReceipt } from "inquest";
import { expect, test } from "vitest";
import { inquest, ROOT, scratch } from "../../testing/project.js";
import { claims } from "./claims.js";

const json = (args, env) => inquest([...args, "--json", "--out", scratch()], { env });
const verdictsOf = (result) => result.claims.map(({ verdict }) => verdict);
const NO_PROGRAMS = { PATH: "" };

function expectStaleRead(result) {
  expect(verdictsOf(result)).toEqual(["FAIL", "FAIL", "PASS", "PASS", "PASS"]);
  const { events } = readReceipt(result.receipt).runs[0];
  expect(result.claims[1].cites.map((id) => events[id].name)).toContain("read");
}

test("default reads are linearizable under faults, and serializable reads are not", async () => {
  const { json: ran, stdout } = await json(["run", "domains/etcd"]);
  expect(verdictsOf(ran.results[0]), stdout).toEqual(Array(5).fill("PASS"));
  expectStaleRead(ran.results[1]);
});

test("the kept failure is decided again with no server", async () => {
  const { code, json: judged } = await json(["judge", "receipts/etcd"], NO_PROGRAMS);
  expect(code).toBe(1);
  expectStaleRead(judged.results[0]);
});

test("with no etcd it is INCONCLUSIVE, with the line that installs it", async () => {
  const { code, stdout } = await json(["run", "domains/etcd/default-reads.scenario.ts"], NO_PROGRAMS);
  expect([code, stdout]).toEqual([3, expect.stringContaining("apt-get install etcd-server")]);
});

test("a run in which no fault landed, or too little completed, is INCONCLUSIVE", () => {
  const folder = join(ROOT, "receipts/etcd");
  const [run] = readReceipt(join(folder, readdirSync(folder)[0])).runs;
  const judge = (name, change) => claims[name].judge({ ...run, events: run.events.map(change) });
  const withOutcome = (outcome) => (event) => ("outcome" in event ? { ...event, outcome } : event);
  expect(judge("a fault landed", withOutcome("ok"))).toMatchObject({
    verdict: "INCONCLUSIVE",
    reason: "no-fault-landed",
  });
  expect(judge("enough completed", withOutcome("refused"))).toMatchObject({
    verdict: "INCONCLUSIVE",
    reason: "too-few",
  });
});

test("a read is stale only if a confirmed write had replaced its value before it began", () => {
  function verdictOn(...operations) {
    const events = operations.map(([f, value, start, end, outcome = "ok", key = "x"], id) => {
      const [input, output] = f === "read" ? [{ f, key }, value] : [{ f, key, value }, true];
      return { id, kind: "action", name: f, input, output, outcome, start, end };
    });
    const { verdict, cites } = claims["no read is stale"].judge({ events, complete: true });
    return verdict === "FAIL" ? cites.toSorted() : verdict;
  }
  const first = ["write", 1, 0, 1];
  expect(verdictOn(first, ["read", null, 2, 3])).toEqual([0, 1]);
  expect(verdictOn(first, ["cas", [1, 2], 2, 3], ["read", 1, 4, 5])).toEqual([1, 2]);
  expect(verdictOn(first, ["write", 2, 2, 4], ["read", 1, 3, 5])).toBe("PASS");
  expect(verdictOn(first, ["write", 2, 2, 3, "unknown"], ["read", 1, 4, 5])).toBe("PASS");
  expect(verdictOn(first, ["write", 2, 2, 3, "ok", "y"], ["read", 1, 4, 5])).toBe("PASS");
  expect(verdictOn(["write", 1, 0, 2], ["write", 2, 1, 3], ["read", 1, 4, 5])).toBe("PASS");
  expect(verdictOn([...first, "unknown"], ["write", 2, 2, 3], ["read", 1, 4, 5])).toBe("PASS");
});
