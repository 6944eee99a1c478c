import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { edit, examples, inquest, project } from "../../../testing/project.js";

const SAFE = "overdraft.scenario.ts::serial bank > never pays out more than it holds";
const TESTS = `import { describe, expect, test } from "vitest";
  describe("sums", () => test("adds", () => expect(1 + 1).toBe(2)));
  test.skip("later", () => {});
  test("known bug", ({ task }) => void (task.meta.verdict = "FAIL"));
  test.fails("inverted", () => expect(1).toBe(2));
  let tries = 0;
  test("flaky", { retry: 1 }, () => expect(++tries).toBe(2));
  test("broken", () => expect(1).toBe(2));`;

async function check(cwd, proofs, ...flags) {
  const rows = proofs.map((proof, at) => `| row ${at} | holds | ${proof && `\`${proof}\``} |`);
  writeFileSync(join(cwd, "INVARIANTS.md"), ["| Invariant | Guarantee | Proof |", "|-|-|-|", ...rows].join("\n"));
  const { code, json } = await inquest(["ledger", "--json", "--runs", "100", "--seed", "1", ...flags], { cwd });
  return {
    code,
    proofs: json.rows.map((row) => row.proofs[0]),
    statuses: json.rows.map((row) => row.proofs[0]?.status),
  };
}

test("a row is proven only by a proof that exists, is green and was not skipped", async () => {
  const cwd = project({ ...examples(), "a.test.ts": TESTS });
  const cases = [
    [SAFE, "green"],
    ["a.test.ts::adds", "green"],
    ["a.test.ts::sums > adds", "green"],
    ["a.test.ts::renamed", "missing"],
    ["a.test.ts::later", "skipped"],
    ["a.test.ts::broken", "red"],
    ["a.test.ts::known bug", "red"],
    ["a.test.ts::inverted", "red"],
    ["a.test.ts::flaky", "red"],
    ["gone.test.ts::adds", "missing"],
    ["overdraft.scenario.ts::never pays out more than it holds", "red"],
    ["overdraft.scenario.ts::misspelt", "missing"],
    ["", undefined],
  ];
  const { code, statuses, proofs } = await check(
    cwd,
    cases.map(([proof]) => proof),
  );
  expect([code, statuses]).toEqual([1, cases.map(([, status]) => status)]);
  expect(proofs[0].kills).toEqual(["withdrawals do not queue", "the balance is not checked"]);
});

test("the reports and coverage that a project's vitest is set to write change no proof, and are left alone", async () => {
  const cwd = project({
    "a.test.ts": TESTS,
    "vitest.config.js": `export default { test: { coverage: { enabled: true }, outputFile: "junit.xml",
      reporters: ["junit", ["json", { outputFile: "results.json" }]] } };`,
  });
  expect(await check(cwd, ["a.test.ts::adds"])).toMatchObject({ code: 0, statuses: ["green"] });
  expect(["junit.xml", "results.json"].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});

test.each([
  [
    "a failed hook",
    'describe("d", () => { test("cited", () => {}); afterAll(() => Promise.reject(new Error("no"))); });',
  ],
  [
    "an unhandled rejection",
    'test("cited", () => new Promise((done) => { Promise.reject(new Error("no")); setImmediate(done); }));',
  ],
])("%s spoils a proof, though another test is red too", async (_where, cited) => {
  const cwd = project({ "a.test.ts": `import { afterAll } from "vitest"; ${TESTS} ${cited}` });
  expect((await check(cwd, ["a.test.ts::cited"])).statuses).toEqual(["red"]);
});

test("--strict fails a claim that kills no mutant, but not sometimes or completes", async () => {
  const cwd = project(examples());
  edit(cwd, "overdraft.scenario.ts", "claims: {", "claims: { idle: always(withdrawals, () => true),");
  const proofs = [
    SAFE,
    ...["a withdrawal can succeed", "completes", "idle"].map(
      (claim) => `overdraft.scenario.ts::serial bank > ${claim}`,
    ),
  ];
  expect((await check(cwd, proofs)).code).toBe(0);
  expect(await check(cwd, proofs, "--strict")).toMatchObject({
    code: 1,
    statuses: ["green", "green", "green", "kills-nothing"],
  });
});

test("--strict finds a claim's kill in a mutant that is named for another claim", async () => {
  const cwd = project({
    "limit.ts": "export const limit = 1;",
    "a.catalogue.ts": `import { catalogue } from "inquest/mutate";
      import scenario from "./a.scenario.js";
      export default catalogue({ scenarios: [scenario], mutants: [{ name: "m", file: "./limit.ts", find: "1", replace: "2", killedBy: "early" }] });`,
    "a.scenario.ts": `import fc from "fast-check";
      import { always, observations, scenario } from "inquest";
      import { limit } from "./limit.js";
      const seen = observations("seen");
      export default scenario({
        name: "a", input: fc.noBias(fc.nat(19)), setup() {},
        actors: { one: ({ input, observe }) => observe("seen", { input, limit }) },
        claims: { early: always(seen, (o) => o.value.limit === 1), late: always(seen, (o) => o.value.limit === 1 || o.value.input !== 7) },
      });`,
  });
  expect((await check(cwd, ["a.scenario.ts::late"], "--strict")).proofs).toMatchObject([
    { status: "green", kills: ["m"] },
  ]);
});

test("a claim with no evidence leaves its row INCONCLUSIVE", async () => {
  const cwd = project(examples());
  edit(cwd, "overdraft.scenario.ts", 'observe("paid out"', 'observe("paid"');
  expect(await check(cwd, [SAFE])).toMatchObject({ code: 3, statuses: ["inconclusive"] });
});
