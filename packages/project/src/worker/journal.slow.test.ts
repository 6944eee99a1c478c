import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readReceipt, salvageReceipt } from "#evidence";
import { CLI, inquest, launch, project } from "../../../../testing/project.js";

const live = (actor, more = "") =>
  project({
    "a.scenario.ts": `
      import { setTimeout as pause } from "node:timers/promises";
      import { always, events, scenario } from "inquest";
      import fc from "fast-check";
      export default scenario({
        name: "live",
        time: "real",
        timeout: 200_000,
        setup: (world) => world,
        actors: { async one({ system: world, input, act, observe }) { ${actor} } },
        claims: { fine: always(events(), () => true) },
        ${more}
      });`,
  });

const ENDLESS = 'for (let n = 0; ; n++) await act("put", "value " + n, () => pause(1));';

function receiptsIn(cwd) {
  const folder = join(cwd, "receipts/runs");
  return readdirSync(folder).map((file) => join(folder, file));
}

async function expectPartial(cwd, path) {
  expect(path).toMatch(/\.partial\.receipt$/);
  const [shown, verified, judged] = await Promise.all(
    ["show", "verify", "judge"].map((name) => inquest([name, path], { cwd })),
  );
  expect(shown.stdout).toContain('put("value 0")');
  expect(verified.stdout + verified.stderr).toContain("cut short");
  expect([shown.code, verified.code, judged.code]).toEqual([2, 2, 2]);
}

test("after a SIGKILL in mid-run, show prints the intact events and verify refuses the receipt", async () => {
  const cwd = live(ENDLESS);
  const running = inquest(["run"], { cwd });
  await expect
    .poll(() => salvageReceipt(receiptsIn(cwd)[0]).runs[0].events.length, { timeout: 60_000 })
    .toBeGreaterThan(20);
  running.child.kill("SIGKILL");
  await running;
  await expectPartial(cwd, receiptsIn(cwd)[0]);
});

test("what a worker recorded before it died is kept, and the verdict says where", async () => {
  const cwd = live('await act("put", "value 0", () => 1); await pause(200); process.kill(process.pid, "SIGKILL");');
  const { code, json } = await inquest(["run", "--json"], { cwd });
  const path = receiptsIn(cwd).find((file) => file.includes(".partial."));
  expect(code).toBe(3);
  expect(JSON.stringify(json)).toContain(path.split("/").at(-1));
  expect(salvageReceipt(path).runs[0].events).toMatchObject([{ name: "put", outcome: "ok" }]);
});

test("a disk that takes no more stops the run, with an error and no verdict", async () => {
  const cwd = live(ENDLESS);
  const limited = ["-c", 'ulimit -f 64; exec "$@"', "sh", process.execPath, CLI, "run"];
  const { code, stdout, stderr } = await launch("sh", limited, { cwd });
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/^error: \S+\.partial\.receipt: the file is larger than the system allows\n$/);
  expect(salvageReceipt(receiptsIn(cwd)[0]).runs[0].events.length).toBeGreaterThan(10);
});

test("a journal that something else has changed gives no verdict", async () => {
  const cwd = live(`
    const fs = await import("node:fs");
    observe("lost", 1);
    await pause(200);
    const path = "receipts/runs/" + fs.readdirSync("receipts/runs")[0];
    fs.truncateSync(path, fs.statSync(path).size - 1);`);
  const { code, stderr } = await inquest(["run"], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining("changed by something else")]);
});

test("a secret that is named after it was journalled is nowhere on disk afterwards", async () => {
  const cwd = live(`
    world.secret("early");
    observe("seen", ["early-and-late", Buffer.from("just-late")]);
    await pause(200);
    world.secret("early-and-late");
    world.secret("just-late");`);
  expect((await inquest(["run"], { cwd })).code).toBe(0);
  const [path, ...others] = receiptsIn(cwd);
  expect([others, readFileSync(path).includes("-late")]).toEqual([[], false]);
  expect(readReceipt(path).runs[0].events[0].value.map(String)).toEqual(["⟦secret 2⟧", "⟦secret 3⟧"]);
});

test("a secret that is learnt late is gone from the partial file of a killed run", async () => {
  const cwd = live(`
    observe("early", ["late-named", "late-found-1"]);
    await pause(200);
    world.secret("late-named");
    observe("later", { token: "late-found-1" });
    await pause(200_000);`);
  const running = inquest(["run"], { cwd });
  const values = () => salvageReceipt(receiptsIn(cwd)[0]).runs[0].events.map(({ value }) => value);
  await expect.poll(values, { timeout: 60_000 }).toHaveLength(2);
  running.child.kill("SIGKILL");
  await running;
  expect(values().slice(0, 2)).toEqual([["⟦secret 1⟧", "⟦secret 2⟧"], { token: "⟦secret 2⟧" }]);
  expect(receiptsIn(cwd).map((path) => readFileSync(path).includes("late-"))).toEqual([false]);
});

test("a secret in the input leaves no journal behind", async () => {
  const cwd = live("world.secret(input);", 'input: fc.constant("hunter22")');
  expect([(await inquest(["run"], { cwd })).code, receiptsIn(cwd)]).toEqual([2, []]);
});

test("a run holds no event in memory once it has ended, and every run's events reach the receipt", async () => {
  const cwd = live(
    `const heap = () => (gc(), process.memoryUsage().heapUsed);
    void act("unanswered", 0, () => new Promise(() => {}));
    const before = heap();
    for (let n = 0; n < 1000; n++) await act("put", Array(1000).fill(n), () => n);
    observe("grown", heap() - before);`,
    "runs: 2",
  );
  const { json } = await launch(process.execPath, ["--expose-gc", CLI, "run", "--json"], { cwd });
  const { runs } = readReceipt(join(cwd, json.results[0].receipt));
  expect(runs.map(({ events }) => [events.length, events[0].outcome, events[1000].output])).toEqual(
    Array(2).fill([1002, "unknown", 999]),
  );
  // The inputs alone come to 8 MB.
  expect(runs[0].events.at(-1).value).toBeLessThan(4e6);
});
