import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runVitest } from "#project";
import { edit, examples, inquest, project } from "../../../testing/project.js";

const BUG = "never pays out more than it holds";

/** Runs a search, and generates a suite from the receipts that it reports. */
async function generated(cwd, runArgs, flags = []) {
  const receipts = (await inquest(["run", ...runArgs, "--json", "--seed", "1"], { cwd })).json.results.map(
    ({ receipt }) => receipt,
  );
  const { files } = (await inquest(["generate", ...receipts, "--out", "suite", "--json", ...flags], { cwd })).json;
  return { receipts, files: files.map((file) => join(cwd, file)) };
}

async function underVitest(cwd, file) {
  const { tests, trouble } = (await runVitest(cwd, [file])).get(file);
  return { trouble, ...Object.fromEntries(tests.map((each) => [each.title, each])) };
}

test("a generated test is red while the bug lives, green once it is repaired, and red when it returns", async () => {
  const cwd = project(examples());
  const { files } = await generated(cwd, ["overdraft.scenario.ts", "--name", "bank"]);
  rmSync(join(cwd, "receipts"), { recursive: true });
  expect(readFileSync(files[0], "utf8")).toMatch(/Input: 51\n/);
  expect(readFileSync(files[0], "utf8")).not.toContain(cwd);

  const red = (await underVitest(cwd, files[0]))[BUG];
  expect([red.status, red.meta.verdict]).toEqual(["failed", "FAIL"]);
  expect(red.failureMessages[0]).toMatch(/▶.*paid out = 102/);

  const racy = "const balance = await this.store.get(account);\n    if (balance < amount) return false;";
  const repaired = `const earlier = this.turn; let done; this.turn = new Promise((r) => (done = r)); await earlier;
    const balance = await this.store.get(account); setTimeout(done, 10); if (balance < amount) return false;`;
  edit(cwd, "bank.ts", racy, repaired);
  expect(await underVitest(cwd, files[0])).toMatchObject({ [BUG]: { status: "passed" }, trouble: undefined });

  edit(cwd, "overdraft.scenario.ts", "claims: {", "claims: { newer: always(withdrawals, () => false),");
  expect((await underVitest(cwd, files[0])).trouble).toBe("a hook failed");

  edit(cwd, "bank.ts", repaired, racy);
  expect((await underVitest(cwd, files[0]))[BUG].status).toBe("failed");
});

const NAME = 'a "name" with `ticks`, ${process.exit(7)}, */ and\na newline @vitest' + "-environment nowhere";
const DOUBTFUL = `import fc from "fast-check";
  import { always, observations, scenario } from "inquest";
  const name = ${JSON.stringify(NAME).replace("@", "\\u0040")};
  export default scenario({ name, input: fc.constant(name + "\\u2028process.exit(7)"), runs: 2, setup() {}, actors: { a() {} },
    claims: { [name]: always(observations("misspelt"), () => true) } });`;

test.each([
  ["fail", "failed"],
  ["skip", "skipped"],
])("with --inconclusive %s an INCONCLUSIVE claim is %s, and any name stays text", async (choice, status) => {
  const cwd = project({ "a.scenario.ts": DOUBTFUL });
  const { files } = await generated(cwd, [], ["--inconclusive", choice]);
  const outcome = (await underVitest(cwd, files[0]))[NAME];
  expect([outcome.status, outcome.meta.verdict]).toEqual([status, "INCONCLUSIVE"]);
  expect(outcome.failureMessages.map((message) => message.split(" ")[0])).toEqual(
    choice === "fail" ? ["INCONCLUSIVE"] : [],
  );
});

test("--check passes a red suite that is true, and fails one that is stale or that vitest sees otherwise", async () => {
  const cwd = project(examples());
  const { receipts, files } = await generated(cwd, ["retry.scenario.ts"]);
  const check = () => inquest(["generate", ...receipts, "--out", "suite", "--check"], { cwd });
  const bytes = readFileSync(files[0], "utf8");
  writeFileSync(files[0], bytes.replaceAll("\n", "\r\n"));
  expect((await check()).code).toBe(0);

  edit(
    cwd,
    "retry.scenario.ts",
    "o.value === 500",
    "o.value === 500 || !!process.env.VITEST_WORKER_ID && process.env.VITEST_POOL_ID === process.env.SEEN_BY_VITEST",
  );
  writeFileSync(
    join(cwd, "vitest.config.js"),
    'export default { test: { maxWorkers: 1, env: { SEEN_BY_VITEST: "1" } } };',
  );
  expect(await check()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("FAIL on replay, but under vitest it is PASS"),
  });

  writeFileSync(files[0], bytes.replace("  test(", "  test.skip("));
  expect(await check()).toMatchObject({ code: 1, stdout: expect.stringContaining("is out of date") });
  await inquest(["generate", ...receipts, "--out", "suite"], { cwd });
  expect(readFileSync(files[0], "utf8")).toBe(bytes);

  writeFileSync(files[0], "// mine");
  expect((await inquest(["generate", ...receipts, "--out", "suite"], { cwd })).code).toBe(2);
  expect(readFileSync(files[0], "utf8")).toBe("// mine");
});

test("a history's tests judge its stored evidence with today's claims, and say so", async () => {
  const cwd = project({
    "h.edn": "{:process 0 :type :invoke :f :write :value 1}\n{:process 0 :type :ok :f :write :value 1}\n",
    "claims.ts":
      'import { actions, always } from "inquest"; export default { ok: always(actions(), (a) => a.outcome === "ok") };',
  });
  await inquest(["judge", "h.edn", "--claims", "claims.ts", "--model", "register"], { cwd });
  const file = join(cwd, (await inquest(["generate", "receipts", "--json"], { cwd })).json.files[0]);
  expect(readFileSync(file, "utf8")).toContain("judge the stored evidence");
  edit(cwd, "claims.ts", '=== "ok"', '!== "ok"');
  expect(await underVitest(cwd, file)).toMatchObject({ linearizable: { status: "passed" }, ok: { status: "failed" } });
});

test("the tests of a receipt from judge --claims give those claims the verdicts that judge gave", async () => {
  const cwd = project({
    ...examples(),
    "claims.ts": `import { always, observations } from "inquest";
      export default { some: always(observations("charged"), (o) => o.value > 0) };`,
  });
  const [{ receipt }] = (await inquest(["run", "retry.scenario.ts", "--json"], { cwd })).json.results;
  await inquest(["judge", receipt, "--claims", "claims.ts", "--out", "judged"], { cwd });
  const file = join(cwd, (await inquest(["generate", "judged", "--json"], { cwd })).json.files[0]);
  expect(await underVitest(cwd, file)).toMatchObject({ some: { status: "passed" }, completes: { status: "passed" } });
});

test("testScenario runs a whole search inside vitest", async () => {
  const cwd = project({
    ...examples(),
    "state.ts": "export const seen = [];",
    "lazy.ts": "export const one = 1;",
    "vitest.config.js": `const transform = (_code, id) => id.endsWith("lazy.ts") ? new Promise((go) => setTimeout(go, 300)) : null;
      export default { plugins: [{ name: "slow", transform }] };`,
    "a.test.ts": `import { always, observations, scenario } from "inquest";
      import { testScenario } from "inquest/vitest";
      import { racy, repaired } from "./overdraft.scenario.js";
      const once = { once: always(observations("seen"), (o) => o.value === 1) };
      testScenario(racy);
      testScenario(repaired, { runs: 50 });
      testScenario(scenario({ name: "stuck", setup() {}, actors: { a: () => new Promise(() => {}) }, claims: once }));
      testScenario(scenario({ name: "fresh", runs: 3, setup: (world) => world.import("./state.ts"),
        actors: { a: ({ system, observe }) => observe("seen", system.seen.push(0)) }, claims: once }));
      let made = 0;
      testScenario(scenario({ name: "leaky", runs: 1, setup() {}, actors: { a: ({ observe }) => observe("seen", ++made) }, claims: once }));
      testScenario(scenario({ name: "lazy", runs: 1, setup() {},
        actors: { a: async ({ observe }) => observe("seen", (await import("./lazy.js")).one) }, claims: once }));`,
  });
  const file = join(cwd, "a.test.ts");
  const { tests } = (await runVitest(cwd, [file])).get(file);
  expect(tests.map(({ ancestorTitles, meta, status }) => `${ancestorTitles[0]} ${meta.verdict} ${status}`)).toEqual([
    "bank FAIL failed",
    ...Array(2).fill("bank PASS passed"),
    ...Array(3).fill("serial bank PASS passed"),
    "stuck INCONCLUSIVE failed",
    "stuck FAIL failed",
    ...Array(2).fill("fresh PASS passed"),
    "leaky FAIL failed",
    "leaky PASS passed",
    ...Array(2).fill("lazy PASS passed"),
  ]);
  expect(tests[0].failureMessages[0]).toMatch(/input: 51[^]*Seed \d+/);
  expect(readdirSync(join(cwd, "receipts/runs"))).toHaveLength(3);
  expect(await inquest(["replay", "receipts"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("give that with --scenario"),
  });
});
