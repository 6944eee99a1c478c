import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LIMITS, readReceipt } from "#evidence";
import { inquest, project } from "../../../../testing/project.js";

const scenarioWith = (actor, more = "") => `
  import { writeFileSync } from "node:fs";
  import { always, observations, scenario } from "inquest";
  export default scenario({
    name: "troubled",
    setup: (world) => world.defer(() => writeFileSync("cleaned", "")),
    actors: { async one({ observe }) { observe("before", 1); ${actor} } },
    claims: { fine: always(observations("before"), () => true) },
    ${more}
  });`;

const reasons = ({ json }) => json.results[0].claims.map(({ verdict, reason }) => `${verdict} ${reason}`);

test.each([
  ["spins", "for (;;);", "timeout"],
  ["spins on promises", "for (;;) await null;", "timeout"],
  [
    "waits on a socket for ever",
    'const net = await import("node:net"); net.createServer().listen(0, "127.0.0.1"); await new Promise(() => {});',
    "timeout",
  ],
  ["calls process.exit(0)", "process.exit(0);", "exited"],
])("an actor that %s is INCONCLUSIVE, with its events kept and its clean-up run", async (_title, actor, reason) => {
  const cwd = project({ "a.scenario.ts": scenarioWith(actor, reason === "timeout" ? "timeout: 500" : "") });
  const ran = await inquest(["run", "--json"], { cwd });
  expect([ran.code, reasons(ran)]).toEqual([3, Array(2).fill(`INCONCLUSIVE ${reason}`)]);
  expect(ran.stderr).toBe("");
  const { receipt } = ran.json.results[0];
  expect(readReceipt(join(cwd, receipt)).runs[0].events[0].name).toBe("before");
  expect(existsSync(join(cwd, "cleaned"))).toBe(true);
  expect(reasons(await inquest(["replay", receipt, "--json"], { cwd }))).toEqual(reasons(ran));
});

test("an actor that nothing can wake is a deadlock, which fails", async () => {
  const ran = await inquest(["run", "--json"], {
    cwd: project({ "a.scenario.ts": scenarioWith("await new Promise(() => {});") }),
  });
  expect([ran.code, reasons(ran)]).toEqual([1, ["INCONCLUSIVE deadlock", "FAIL deadlock"]]);
});

const BATCHER = `
  const waiting = [];
  setInterval(() => waiting.splice(0).forEach((wake) => wake()), 20).unref();
  const flushed = () => new Promise((wake) => waiting.push(wake));`;
const UNREFERENCED = '(await import("node:timers/promises")).setTimeout(100, 0, { ref: false })';

test("an unref'd real timer is waited for, by an actor and by a top-level await, and hides no deadlock", async () => {
  const cwd = project({
    "a.scenario.ts": BATCHER + scenarioWith("await flushed(); await flushed();", "runs: 3"),
    "b.scenario.ts": scenarioWith(`await ${UNREFERENCED};`, 'time: "real"'),
    "c.scenario.ts": `await ${UNREFERENCED};${scenarioWith("", "runs: 1")}`,
    "d.scenario.ts": BATCHER + scenarioWith("await new Promise(() => {});"),
  });
  const { json } = await inquest(["run", "--json"], { cwd });
  expect(json.results.map(({ claims }) => claims[1].reason)).toEqual(["holds", "holds", "holds", "deadlock"]);
});

test("a loop that a module started keeps the run's time, and so beats a longer timeout", async () => {
  const actor = `const late = new Promise((_, fail) => setTimeout(fail, 30_000, new Error("late")).unref());
    await Promise.race([flushed(), late]);`;
  const cwd = project({ "a.scenario.ts": BATCHER.replace("20", "20_000") + scenarioWith(actor, "runs: 3") });
  expect(reasons(await inquest(["run", "--json"], { cwd }))).toEqual(["PASS holds", "PASS holds"]);
});

test("a Node on which a patch does not take is refused, with the reason", async () => {
  const cwd = project({
    "a.scenario.ts": scenarioWith(""),
    "freeze.cjs": 'Object.freeze(require("node:child_process").ChildProcess.prototype);',
  });
  const { code, stderr } = await inquest(["run"], { cwd, env: { NODE_OPTIONS: "--require ./freeze.cjs" } });
  expect([code, stderr]).toEqual([
    2,
    expect.stringMatching(/^[^\n]*cannot schedule code .* spawn could not be replaced[^\n]*\n$/),
  ]);
});

test("--time does not count the making of a shared resource", async () => {
  const slow = 'world.once("server", () => new Promise((done) => setTimeout(done, 1500)))';
  const cwd = project({ "a.scenario.ts": scenarioWith("").replace(/world\.defer.*\)\)/, slow) });
  const { json } = await inquest(["run", "--json", "--time", "1s", "--runs", "3"], { cwd });
  expect(json.results[0].runs).toBe(3);
});

test("file work that a library begins in a callback of its own has the user's line", async () => {
  const cwd = project({
    "node_modules/store/index.js": `const fs = require("fs");
      exports.move = () => new Promise((done) => fs.stat(".", () => fs.rename("absent", "there", done)));`,
    "a.scenario.ts": scenarioWith('await (await import("store")).move(); throw new Error("end");'),
  });
  const { json } = await inquest(["run", "--json"], { cwd });
  const { events } = readReceipt(join(cwd, json.results[0].receipt)).runs[0];
  expect(events.find(({ name }) => name === "fs.rename").source).toBe("a.scenario.ts:7");
});

test("a worker that is killed loses its runs, not the verdict or the next scenario", async () => {
  const cwd = project({
    "a.scenario.ts": scenarioWith('process.kill(process.pid, "SIGKILL");'),
    "b.scenario.ts": scenarioWith(""),
  });
  const { code, json } = await inquest(["run", "--json", "--runs", "5"], { cwd });
  expect([code, ...json.results.map(({ verdict }) => verdict)]).toEqual([3, "INCONCLUSIVE", "PASS"]);
  expect((await inquest(["replay", json.results[0].receipt], { cwd })).code).toBe(3);
});

test("Ctrl-C runs the clean-ups and is never PASS", async () => {
  const cwd = project({ "a.scenario.ts": scenarioWith('console.log("running");', "runs: 1e9") });
  const running = inquest(["run", "--json"], { cwd });
  await once(running.child.stderr, "data");
  running.child.kill("SIGINT");
  const ran = await running;
  expect([ran.code, reasons(ran)]).toEqual([3, Array(2).fill("INCONCLUSIVE interrupted")]);
  expect(existsSync(join(cwd, "cleaned"))).toBe(true);
});

test("a run that stops at the step limit leaves a receipt with its start", async () => {
  const actor = "for (;;) await new Promise((resolve) => setTimeout(resolve, 1));";
  const cwd = project({ "a.scenario.ts": scenarioWith(actor, "timeout: 200_000") });
  const ran = await inquest(["run", "--json"], { cwd });
  expect(reasons(ran)).toEqual(Array(2).fill("INCONCLUSIVE step-limit"));
  const [{ schedule, events }] = readReceipt(join(cwd, ran.json.results[0].receipt)).runs;
  expect([schedule.length, events.at(-1).message]).toEqual([2000, expect.stringContaining(`${LIMITS.steps} steps`)]);
});

test("an actor can hand process.execArgv on to a thread", async () => {
  const actor = `const { Worker } = await import("node:worker_threads");
    await new Promise((done) => new Worker("", { eval: true, execArgv: process.execArgv }).on("exit", done));`;
  const cwd = project({ "a.scenario.ts": scenarioWith(actor, "runs: 1") });
  expect(reasons(await inquest(["run", "--json"], { cwd }))).toEqual(["PASS holds", "PASS holds"]);
});
