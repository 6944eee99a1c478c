import { expect, test } from "vitest";
import { edit, inquest, project } from "../../../testing/project.js";

/** `again()` is false in vitest's own run of a test, which a busy machine must not be able to fail. */
const HEAD = `import { existsSync, mkdirSync } from "node:fs";
  import { mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
  import { once } from "node:events";
  import { createServer } from "node:http";
  import { setTimeout as sleep } from "node:timers/promises";
  import { afterAll, afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
  let folder, file;
  const counts = {};
  const again = () => counts[expect.getState().currentTestName] > 1;
  beforeEach(async () => {
    const name = expect.getState().currentTestName;
    counts[name] = (counts[name] ?? 0) + 1;
    folder = await mkdtemp("scratch-");
    await writeFile((file = folder + "/count"), "0");
  });
  afterEach(() => rm(folder, { recursive: true }));
  const both = () => Promise.all([stat("."), stat(".")]);
  const sell = async () => writeFile(file, String(Number(await readFile(file, "utf8")) + 1));
  const later = async (work) => { for (let n = 0; n < 12; n++) await stat("."); return work(); };
`;

const explore = async (cwd, ...flags) => {
  const ended = await inquest(["explore", "--json", "--seed", "1", ...flags], { cwd });
  const { results, leftOut } = ended.json;
  const fates = [...results, ...leftOut].map(({ name, verdict, reason }) => [
    name.split(" > ").at(-1),
    verdict ?? reason,
  ]);
  return { code: ended.code, results, fates: Object.fromEntries(fates) };
};

test("a flaky test is FAIL even if its own run was red, fails again on replay, and passes once repaired", async () => {
  const cwd = project({
    "a.test.js": `${HEAD}
      test("sales", async () => {
        await Promise.all([sell(), later(sell)]);
        expect(again() && (await readFile(file, "utf8"))).toBe("2");
      });`,
  });
  const { code, results } = await explore(cwd, "--runs", "50");
  expect([code, results]).toMatchObject([1, [{ name: "a.test.js > sales", verdict: "FAIL" }]]);
  const replay = () => inquest(["replay", results[0].receipt, "--out", "replayed"], { cwd });
  expect(await replay()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/'1' to be '2'[^]*fs\.readFile.*a\.test\.js:\d/),
  });
  edit(cwd, "a.test.js", "Promise.all([sell(), later(sell)])", "sell().then(sell)");
  expect((await replay()).code).toBe(0);
});

test("sound tests pass, and each that cannot be searched is left out with its reason", async () => {
  const cwd = project({
    "vitest.config.js": "export default { test: { env: { FROM_CONFIG: 'yes' } } };",
    "lazy.js": "export const one = 1;",
    "broken.test.js": "throw new Error('no');",
    "a.test.js": `${HEAD}
      let server;
      beforeAll(() => once((server = createServer(async (_, out) => out.end(await readFile(file))).listen(0, "127.0.0.1")), "listening"));
      afterAll(() => void server.close());
      const get = async () => (await fetch("http://127.0.0.1:" + server.address().port)).text();
      test("configuration", async () => { await both(); expect(process.env.FROM_CONFIG).toBe("yes"); });
      test("server", async () => expect(await Promise.all([get(), get()])).toEqual(["0", "0"]));
      test("import", async () => { vi.resetModules(); expect((await Promise.all([import("./lazy.js"), both()]))[0].one).toBe(1); });
      test("poll", () => Promise.all([sell(), expect.poll(() => readFile(file, "utf8"), { timeout: 60_000 }).toBe("1")]));
      for (const nth of [1, 2])
        test("random name " + nth, async () => { mkdirSync("made-" + Math.random()); await both(); });
      test("dated name", async () => { mkdirSync("made-" + Date.now()); await both(); });
      const spy = vi.fn();
      test("mock", async () => { await both(); spy(); expect(spy).toHaveBeenCalledTimes(1); });
      test("counted", async ({ expect }) => { expect.assertions(1); expect(await both()).toHaveLength(2); });
      test("annotates", async ({ annotate }) => { await annotate("note"); await both(); });
      test("mocks late", async () => {
        vi.resetModules();
        vi.doMock("./lazy.js", () => ({ one: 2 }));
        expect((await Promise.all([import("./lazy.js"), both()]))[0].one).toBe(2);
      });
      test("skips itself", async ({ skip }) => { await both(); if (again()) skip(); });
      test("in turn", sell);
      test.skip("skipped", both);
      test("fake", async () => { vi.useFakeTimers(); await both(); vi.useRealTimers(); });
      test("red", async () => { await both(); expect(1).toBe(2); });
      test("once", async () => { await both(); expect(again()).toBe(false); });
      test("wears out", async () => { await both(); expect(counts["wears out"]).toBeLessThan(8); });`,
  });
  expect(await explore(cwd, "--runs", "8", "--no-shrink", "--testTimeout=120000")).toMatchObject({
    code: 0,
    fates: {
      configuration: "PASS",
      server: "PASS",
      import: "PASS",
      poll: "PASS",
      "random name 1": "PASS",
      "random name 2": "PASS",
      "dated name": "PASS",
      mock: "PASS",
      counted: "PASS",
      annotates: "PASS",
      "mocks late": "PASS",
      "skips itself": "skipped",
      "in turn": "nothing-to-reorder",
      skipped: "skipped",
      fake: "fake-timers",
      red: "red",
      once: "not-repeatable",
      "wears out": "unconfirmed",
      "broken.test.js": "not-run",
    },
  });
});

test("a sleep that stands for a write is found only with --delay, and with no test searched the verdict is INCONCLUSIVE", async () => {
  const cwd = project({
    "a.test.js": `${HEAD}
      test("sleeps", async () => {
        const writing = writeFile(folder + "/late", "");
        await sleep(100);
        const isThere = existsSync(folder + "/late");
        await writing;
        await rm(folder + "/late");
        if (again()) expect(isThere).toBe(true);
      });`,
  });
  expect(await explore(cwd)).toEqual({ code: 3, results: [], fates: { sleeps: "nothing-to-reorder" } });
  expect(await explore(cwd, "--delay", "1s", "--runs", "100", "--no-shrink")).toMatchObject({
    code: 1,
    fates: { sleeps: "FAIL" },
  });
});

test("a mock's calls in one run do not answer for the next", async () => {
  const cwd = project({
    "a.test.js": `${HEAD}
      const sold = vi.fn();
      test("sales", async () => {
        await Promise.all([sell(), later(sell)]);
        if ((await readFile(file, "utf8")) === "2") sold();
        expect(sold).toHaveBeenCalled();
      });`,
  });
  expect((await explore(cwd, "--runs", "50", "--no-shrink")).fates).toEqual({ sales: "FAIL" });
});

test("a flag that vitest cannot take is bad input, in one line", async () => {
  const cwd = project({});
  for (const [flag, words] of [
    ["--maxWorkers=2", "use --jobs"],
    ["--bogus", "Unknown option"],
  ])
    expect(await inquest(["explore", flag], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(`^error: .*${words}.*\n$`),
    });
});
