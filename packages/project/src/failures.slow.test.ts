/** A FAIL that was found is not hidden, and not lost. */
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readReceipt } from "#evidence";
import { CLI, edit, inquest, launch, project, scratch } from "../../../testing/project.js";

const file = (body) => `import fc from "fast-check";
import { always, observations, scenario } from "inquest";
const holds = (test) => always(observations("v"), ({ value }) => test(value));
const make = (name, more) => scenario({
  name, setup() {}, actors: { a: ({ input, observe }) => observe("v", input) }, claims: { holds: holds(() => false) }, ...more,
});
const digit = fc.noBias(fc.nat(9));
${body}`;
const stored = (folder) => readdirSync(folder).map((name) => readReceipt(join(folder, name)));
const verdictsOf = ({ json }) => json.results.map(({ claims }) => claims.map(({ verdict }) => verdict).join());

test("a search goes on past a known bug, and leads with the new one", async () => {
  const cwd = project({
    "a.scenario.js": file(`const known = holds(() => false);
export const alone = make("alone", { input: digit, runs: 40, expectFail: "known", claims: { known, fresh: holds(() => true) } });
export const beside = make("beside", { input: digit, expectFail: "known", claims: { known, fresh: holds((n) => n !== 7) } });`),
  });
  const ran = await inquest(["run", "--seed", "1", "--json"], { cwd });
  expect([ran.code, verdictsOf(ran)]).toEqual([1, ["FAIL,PASS,PASS", "FAIL,FAIL,PASS"]]);
  const [alone, beside] = ran.json.results;
  expect([alone.runs, beside.runs > 1, readReceipt(join(cwd, beside.receipt)).runs[0].input]).toEqual([40, true, 7]);
  expect((await inquest(["replay", alone.receipt], { cwd })).code).toBe(0);
});

test("a failure is stored and named before it is shrunk", async () => {
  const cwd = project({
    "a.scenario.js": file(`let runs = 0;
export default make("slow", { timeout: 60_000, setup: (world) => ++runs > 1 && world.once("never", () => new Promise(() => setInterval(() => {}, 1000))) });`),
  });
  const running = inquest(["run", "--out", "out"], { cwd });
  expect(await once(running.child.stderr, "data")).toEqual(['found: FAIL in "slow": holds\n']);
  running.child.kill("SIGKILL");
  await once(running.child, "exit");
  expect(stored(join(cwd, "out")).map(({ verdict }) => verdict)).toEqual(["FAIL"]);
});

test("a failure is printed though no file can hold it", async () => {
  const cwd = project({
    "a.scenario.js": file(`export default make("large", { input: fc.constant("x".repeat(200_000)) });`),
  });
  const limited = ["-c", 'ulimit -f 100; exec "$@"', "sh", process.execPath, CLI, "run", "--json", "--out", "out"];
  const ran = await launch("sh", limited, { cwd, env: { TMPDIR: scratch() } });
  expect([ran.code, verdictsOf(ran), stored(join(cwd, "out"))]).toEqual([1, ["FAIL,PASS"], []]);
  expect(ran.json.results[0].notes.join()).toMatch(/No receipt could be written: .*larger than the system allows/);
});

test("bad input later on leaves the failures before it stored and printed", async () => {
  const cwd = project({
    "a.scenario.js": file(`export const first = make("first"), second = make("second", { actors: () => ({}) });`),
    "a.jsonl": `{"process":0,"type":"invoke","f":"write","value":1}\n{"process":0,"type":"ok","f":"write","value":1}
{"process":0,"type":"invoke","f":"read"}\n{"process":0,"type":"ok","f":"read","value":2}\n`,
    "b.jsonl": "{ damaged",
  });
  for (const args of [["run"], ["judge", "a.jsonl", "b.jsonl", "--model", "register"]]) {
    const { code, stderr, json } = await inquest([...args, "--json"], { cwd });
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: /m)]);
    expect(json.results.map(({ receipt }) => readReceipt(join(cwd, receipt)).verdict)).toEqual(["FAIL"]);
  }
});

test.runIf(process.platform === "linux")("a folder that takes no file is refused before any run", async () => {
  const cwd = project({ "a.scenario.js": file(`export default make("a", { setup: () => console.log("ran") });`) });
  const { code, stderr } = await inquest(["run", "--out", "/proc/receipts"], { cwd });
  expect([code, stderr]).toEqual([
    2,
    "error: /proc/receipts: this folder cannot be written to: give another with --out\n",
  ]);
});

test("a live failure that stays away is no PASS until the code has changed", async () => {
  const cwd = project({
    "a.scenario.cjs": `const { always, observations, scenario } = require("inquest");
module.exports = { group: { rare: scenario({
  name: "rare", time: "real", setup() {}, actors: { a: ({ observe }) => observe("v", !process.env.UNLUCKY) },
  claims: { holds: always(observations("v"), ({ value }) => value) },
}) } };`,
  });
  const replay = async () => (await inquest(["replay", "out"], { cwd })).code;
  expect((await inquest(["run", "--out", "out"], { cwd, env: { UNLUCKY: "1" } })).code).toBe(1);
  expect(await replay()).toBe(3);
  edit(cwd, "a.scenario.cjs", "!process.env.UNLUCKY", "true");
  expect(await replay()).toBe(0);
});
