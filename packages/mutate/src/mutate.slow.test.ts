import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { schema } from "mutation-testing-report-schema";
import { expect, test } from "vitest";
import { readReceipt } from "#evidence";
import { inquest, project, ROOT } from "../../../testing/project.js";

const example = (name) => readFileSync(join(ROOT, "examples", name), "utf8");
const BANK = Object.fromEntries(
  ["bank.ts", "overdraft.scenario.ts", "bank.catalogue.ts"].map((name) => [name, example(name)]),
);
const mutate = (cwd, ...flags) => inquest(["mutate", "a.catalogue.ts", "--seed", "1", ...flags], { cwd });
const statuses = ({ mutants }) => mutants.map(({ status, message }) => [status, message].join(" ").trim());

/** A catalogue with a scenario of its own, which calls `f` of a.ts with a number from 0 to 99. */
const around = (code, fields, more = "") =>
  project({
    "a.ts": code,
    "a.catalogue.ts": `
    import fc from "fast-check";
    import { always, observations, scenario, sometimes } from "inquest";
    import { catalogue } from "inquest/mutate";
    import { f } from "./a.js";
    const results = observations("result");
    const own = scenario({
      name: "own", input: fc.nat(99), runs: 300, setup() {},
      actors: { caller: async ({ input, observe }) => observe("result", { input, output: await f(input) }) },
      claims: {
        "is even": always(results, ({ value }) => value.output % 2 === 0),
        "is double": always(results, ({ value }) => value.input < 90 || value.output === 2 * value.input),
        "can be large": sometimes(results, ({ value }) => value.output > 20),
      },
      ${more}
    });
    export default catalogue({ scenarios: [own], ...${JSON.stringify(fields)} });`,
  });
const DOUBLE = "export const f = (n) => n * 2;";
const changes = (...all) => ({
  mutants: all.map(([replace, more], at) => ({ name: `m${at}`, file: "./a.ts", find: "n * 2", replace, ...more })),
});

test("the example gives killed, killed, survived; a kill replays, and its schedule is tried first next time", async () => {
  const cwd = project(BANK);
  const { code, json } = await inquest(["mutate", "bank.catalogue.ts", "--json", "--report", "report.json"], { cwd });
  expect([code, ...statuses(json)]).toEqual([1, "killed", "killed", "survived"]);
  expect(json.mutants[0].killedBy).toEqual(["never pays out more than it holds"]);
  expect(readFileSync(join(cwd, "bank.ts"), "utf8")).toBe(BANK["bank.ts"]);

  const kill = readReceipt(join(cwd, json.mutants[0].receipt));
  expect(kill.file).toBe("overdraft.scenario.ts");
  expect(kill.parents).toEqual([
    { relation: "mutant-of", digest: readReceipt(join(cwd, json.baseline.results[0].receipt)).digest },
  ]);
  const replayed = await inquest(["replay", json.mutants[0].receipt, "--json"], { cwd });
  expect(replayed.json.results[0]).toMatchObject({ verdict: "FAIL", diverged: false });

  const report = JSON.parse(readFileSync(join(cwd, "report.json"), "utf8"));
  expect(addFormats(new Ajv({ strict: false })).validate(schema, report)).toBe(true);
  expect(report.files["bank.ts"].mutants[2]).toMatchObject({
    status: "Survived",
    location: { start: { line: 22, column: 35 } },
  });

  const again = await inquest(["mutate", "bank.catalogue.ts", "--runs", "20", "--min-score", "66", "--seed", "5"], {
    cwd,
  });
  expect(again.code).toBe(0);
  expect(again.stdout).toMatch(
    /- +await this.store.set\(account, balance - amount\);\n +\+ +await this.store.set\(account, 0\);/,
  );
  const second = readReceipt(join(cwd, /receipts\S+/.exec(again.stdout)[0]));
  expect([second.counts.runs, second.runs[0].origin]).toEqual([1, kill.runs[0].origin]);
});

test("only a claim that fails is a kill, and a mutant that spins or exits stops no other", async () => {
  const mutants = changes(
    ["{ for (;;) try { while (true); } catch {} }"],
    ["/^(a+)+$/.test('a'.repeat(99) + 'b')"],
    ["process.exit(0)"],
    ["n * 2; throw new Error('no')"],
    ["n < 90 && n > 9 ? 0 : n * 2", { equivalent: "a reason" }],
    ["n * 3", { equivalent: "a wrong reason" }],
    ["n + 1", { find: "absent" }],
    ["0", { killedBy: "can be large" }],
    ["n * 2 + 1", { killedBy: "is double" }],
    ["n * 4", { killedBy: "is even" }],
  );
  const cwd = around(DOUBLE, mutants, "timeout: 2000");
  const { code, json } = await mutate(cwd, "--json", "--jobs", "2");
  expect(statuses(json)).toEqual([
    expect.stringMatching(/^inconclusive it spins/),
    expect.stringMatching(/^inconclusive .*\(timeout\)/),
    expect.stringMatching(/^inconclusive .*\(exited\)/),
    expect.stringMatching(/^inconclusive it does not load: .*no \(at a.ts:1\)/),
    "equivalent a reason",
    "killed it is marked equivalent, and it is not",
    "stale its text is not in a.ts",
    expect.stringMatching(/^inconclusive "can be large" is INCONCLUSIVE \(no-witness\)/),
    "killed",
    'survived "is even" held; what failed was "is double"',
  ]);
  expect(code).toBe(2);
  const { claims } = (await inquest(["replay", json.mutants[8].receipt, "--json"], { cwd })).json.results[0];
  expect(claims.filter(({ verdict }) => verdict === "FAIL").map(({ name }) => name)).toEqual(["is even", "is double"]);
});

test("--every-claim finds the claims that fail after the first", async () => {
  const cwd = around(DOUBLE, changes(["n < 90 ? 1 : 0"]));
  const [first, every] = await Promise.all([
    mutate(cwd, "--json", "--out", "a"),
    mutate(cwd, "--json", "--every-claim"),
  ]);
  expect(first.json.mutants[0].killedBy).toHaveLength(1);
  expect(every.json.mutants[0].killedBy.toSorted()).toEqual(["is double", "is even"]);
});

test("no mutant is judged against a baseline that is not PASS, or by a claim that is not there", async () => {
  const [failing, doubtful, expected, misspelt] = await Promise.all([
    mutate(around(`${DOUBLE.slice(0, -1)} + 1;`, changes(["n"])), "--json", "--min-score", "0"),
    mutate(around(DOUBLE, changes(["n"]), "setup() { throw new Error('no'); }")),
    mutate(around(DOUBLE, changes(["n"]), 'expectFail: "is even"')),
    mutate(around(DOUBLE, changes(["n", { killedBy: "is odd" }]))),
  ]);
  expect([failing.code, ...statuses(failing.json)]).toEqual([1, "inconclusive the baseline is not PASS"]);
  expect([doubtful.code, doubtful.stdout]).toEqual([3, expect.stringContaining("the baseline must PASS first")]);
  expect([expected.code, expected.stderr]).toEqual([2, expect.stringContaining('expects "is even" to fail')]);
  expect([misspelt.code, misspelt.stderr]).toEqual([2, expect.stringContaining('killedBy names no claim: "is odd"')]);
});

test("state that outlives a run gives a switch no false kill and no false survivor", async () => {
  const code = `
    const TABLE = [2];
    const cache = new Map();
    let isBroken = false;
    export function f(n) {
      if (n === -1) isBroken = true;
      if (!cache.has(n)) cache.set(n, n * TABLE[0]);
      const unused = n + 1;
      return isBroken ? 1 : cache.get(n);
    }`;
  const cwd = around(code, { generate: ["./a.ts"] });
  const shards = await Promise.all(
    [1, 2].map((at) => mutate(cwd, "--json", "--shard", `${at}/2`, "--out", `out${at}`)),
  );
  const derived = shards.flatMap(({ json }) => json.mutants);

  // The same changes, written by hand, are each judged in a fresh copy.
  const mutants = derived.map(({ name, find, replace, occurrence = 0 }) => {
    const parts = code.split(find);
    const changed = parts.slice(0, occurrence + 1).join(find) + replace + parts.slice(occurrence + 1).join(find);
    return { name, file: "./a.ts", find: code, replace: changed };
  });
  const written = (await mutate(around(code, { mutants }), "--json")).json.mutants;
  expect(derived.map(({ name, status }) => [name, status])).toEqual(written.map(({ name, status }) => [name, status]));
  expect(new Set(derived.map(({ status }) => status))).toEqual(new Set(["killed", "survived", "not-reached"]));

  const receipts = derived.flatMap(({ receipt }) => receipt ?? []);
  const { results } = (await inquest(["replay", ...receipts, "--json"], { cwd })).json;
  expect(results.map(({ verdict }) => verdict)).toEqual(receipts.map(() => "FAIL"));
});

test("what one mutant leaves in its worker kills no other", async () => {
  const cwd = around(
    "export const f = (n) => globalThis.spoilt ?? n * 2;",
    changes(["(globalThis.spoilt = 1)"], ["n + n"]),
  );
  expect(statuses((await mutate(cwd, "--json")).json)).toEqual(["killed", "survived"]);
});

test("a change that runs only once is still seen to run after last time's schedule has missed", async () => {
  const lazy = (bad) =>
    `let bad; const first = () => ${bad} - 200; export const f = (n) => (n === (bad ??= first()) ? 1 : n * 2);`;
  const cwd = around(lazy(99), changes(["", { find: " - 200" }]));
  expect(statuses((await mutate(cwd, "--json")).json)).toEqual(["killed"]);
  writeFileSync(join(cwd, "a.ts"), lazy(0));
  expect(statuses((await mutate(cwd, "--json")).json)).toEqual(["killed"]);
});

test("a schedule that the unchanged code now fails too is no kill", async () => {
  const cwd = around(DOUBLE, changes(["n === 99 ? 1 : n * 2"]));
  expect(statuses((await mutate(cwd, "--json")).json)).toEqual(["killed"]);
  writeFileSync(join(cwd, "a.ts"), "export const f = (n) => n === 99 ? 1 : n * 2;");
  const { json } = await inquest(["mutate", "a.catalogue.ts", "--json", "--seed", "3", "--runs", "3"], { cwd });
  expect([json.baseline.verdict, ...statuses(json)]).toEqual(["PASS", "survived"]);
});

test("an edit that is saved while a catalogue runs kills no mutant", async () => {
  const saves = `(writeFileSync("a.ts", "export const f = (n) => n * 2 + 1;"), n + n)`;
  const cwd = around(`import { writeFileSync } from "node:fs"; ${DOUBLE}`, changes(["1"], [saves], ["2 * n"]));
  const { code, json } = await mutate(cwd, "--json", "--runs", "30");
  const edited = expect.stringMatching(/^inconclusive a\.ts was edited/);
  expect([code, ...statuses(json)]).toEqual([3, "killed", edited, edited]);
});
