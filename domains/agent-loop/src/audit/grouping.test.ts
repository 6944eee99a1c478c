import { rmSync } from "node:fs";
import { join } from "node:path";
import { exitCodeOf, judge } from "inquest/judge";
import { expect, test } from "vitest";
import { scratch } from "../../../../testing/project.js";
import { CLOSEOUT, closeout, Transcript } from "../../fixtures/transcript.js";
import { ROOT_MODEL, ROUTES } from "../routes.js";
import { audit } from "./audit.js";

const RUNNING = "Process running with session ID 42\nOutput:\n";
const DAY = "sessions/2026/10/01";

const root = (type = "worker") =>
  new Transcript().runsOn(ROOT_MODEL).spawn("a1", { agent_type: type }, undefined, ROUTES[type]).wait().back("a1");
const closed = (transcript) => transcript.write(CLOSEOUT, closeout()).end("Done.");

function lane(type = "worker", sandbox = "workspace-write", path = "/root/a1", parent = "simulated") {
  const transcript = new Transcript().cleared();
  transcript.writer.laneSession("/srv/shop", path, type, parent);
  transcript.writer.turnContext(ROUTES[type], sandbox);
  return transcript;
}

function continuation(id, end) {
  const transcript = new Transcript().minutes(60).cleared();
  transcript.writer.continuation("/srv/shop", id, end);
  return transcript;
}

async function audited(files, paths = ["."]) {
  const home = scratch(Object.fromEntries(Object.entries(files).map(([name, { text }]) => [name, text])));
  const results = await audit(
    paths.map((path) => join(home, path)),
    { out: scratch(), allowUnobserved: true },
  );
  const claim = (name) => results.at(-1).receipt.claims.find((each) => each.name === name);
  return { home, results, claim, code: exitCodeOf(results) };
}

const polled = (ms) => (transcript) => transcript.call("write_stdin", { session_id: 42, yield_time_ms: ms }, RUNNING);
const times = (count, step, transcript = lane().shell("npm test", RUNNING)) =>
  Array.from({ length: count }).reduce((each) => step(each), transcript);

test.each([
  ["waits long, twice", times(2, polled(300_000)), "PASS"],
  ["looks once", times(1, polled(5000)), "PASS"],
  ["polls in one cell", lane().cell("for (;;) await tools.write_stdin({ session_id: 42 })"), "PASS"],
  ["sleeps between different commands", lane().shell("sleep 1; a").shell("sleep 1; b").shell("sleep 1; c"), "PASS"],
  ["polls a process", times(2, polled(5000)), "FAIL"],
  ["sleeps and looks", times(3, (each) => each.call("sleep", { duration_ms: 9000 }).shell("gh run view")), "FAIL"],
  ["repeats a command that sleeps", times(3, (each) => each.shell("sleep 9; gh run view")), "FAIL"],
  ["yields too late", lane().cell('// @exec: {"yield_time_ms": 2000000}\nawait 1'), "FAIL"],
])("a lane that %s gets no result of its own, and counts in its root's", async (_, own, verdict) => {
  const { results, claim } = await audited({ "root.jsonl": closed(root()), "lane.jsonl": own });
  expect([results.length, claim("one-wait").verdict], claim("one-wait").message).toEqual([1, verdict]);
});

test("a lane's own lane counts too, and its receipt needs neither file", async () => {
  const below = times(2, polled(5000), lane("worker", undefined, "/root/a1/b", "-root-a1").shell("make", RUNNING));
  const { home, results, claim } = await audited({ "root.jsonl": closed(root()), "a.jsonl": lane(), "b.jsonl": below });
  expect([results.length, claim("one-wait").message]).toEqual([1, expect.stringMatching(/a1\/b polls.*b\.jsonl:5/)]);
  rmSync(home, { recursive: true });
  expect((await judge([results[0].path], { out: scratch() }))[0].receipt.claims).toEqual(results[0].receipt.claims);
});

test("a lane is found in the next day's folder, and one with no root keeps its own result", async () => {
  const files = { [`${DAY}/r.jsonl`]: closed(root()), "sessions/2026/10/02/l-root-a1.jsonl": times(2, polled(5000)) };
  expect((await audited(files, [DAY])).claim("one-wait").verdict).toBe("FAIL");
  expect((await audited(files, ["sessions/2026/10/02"])).code).toBe(3);
});

test.each([
  ["read-only", "holds", 0],
  ["workspace-write", "unenforced", 0],
  ["danger-full-access", "counterexample", 1],
])("a reviewer in a %s sandbox, under a root in workspace-write, gives %s", async (sandbox, reason, code) => {
  const ended = await audited({ "r.jsonl": closed(root("reviewer")), "l.jsonl": lane("reviewer", sandbox) });
  expect([ended.claim("routes").reason, ended.code]).toEqual([reason, code]);
});

test("a continuation is judged with the lines that it inherits, and without those that were undone", async () => {
  const first = root().end();
  const kept = first.writer.lines.length;
  const second = closed(continuation("one", kept));
  const whole = await audited({ "a-one.jsonl": first, "b.jsonl": second });
  expect([whole.code, whole.results.length, whole.claim("routes").verdict]).toEqual([0, 1, "PASS"]);

  first.operator("More.").spawn("b1", { fork_turns: "all" });
  expect((await audited({ "a-one.jsonl": first, "b.jsonl": second }, ["b.jsonl"])).code).toBe(0);
  expect((await audited({ "a-one.jsonl": first, "b.jsonl": second })).code).toBe(1);
});

test("a base that is missing, or leads back to itself, is noted and gives no PASS", async () => {
  for (const files of [{}, { "a-one.jsonl": continuation("one", 1) }]) {
    const { code, results } = await audited({ "b.jsonl": closed(continuation("one", 1)), ...files }, ["b.jsonl"]);
    expect([code, results[0].receipt.notes[0]]).toEqual([3, expect.stringContaining("continues the rollout one")]);
  }
});
