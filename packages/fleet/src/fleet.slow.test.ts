import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { isAlive } from "../../../testing/processes.js";
import { edit, inquest } from "../../../testing/project.js";
import {
  checkout,
  expectCleared,
  hold,
  redis,
  resultOf,
  runsIn,
  search,
  start,
  until,
  worker,
} from "./fixtures/fleet.js";
import { PASSWORD } from "./fixtures/redis.js";

vi.setConfig({ testTimeout: 180_000 });

const essence = (ended) => {
  const { verdict, runs, digest, input, claims } = resultOf(ended) as never;
  return { code: ended.code, verdict, runs, digest, input, claims };
};

test("two workers find the run that one process finds, also when one is killed halfway", async () => {
  const server = await redis();
  const [home, a, b] = [checkout(1), checkout(1), checkout(1)];
  const alone = essence(await inquest(["run", "draw.scenario.ts", "--seed", "1", "--json"], { cwd: home }));
  expect(alone).toMatchObject({ code: 1, verdict: "FAIL" });
  expect(alone.runs).toBeGreaterThan(20);

  // Neither gets on until both have a job, so both take part.
  for (const folder of [a, b]) hold(folder, 1);
  const [first] = [worker(server, a), worker(server, b)];
  const shared = search(server, home);
  await until(() => runsIn(a).length > 0 && runsIn(b).length > 0);
  for (const folder of [a, b]) rmSync(join(folder, "hold"));
  expect(essence(await shared)).toEqual(alone);
  await expectCleared(server);

  // A cancelled range may still be logging its runs.
  await until(() => ![...runsIn(a), ...runsIn(b)].some(isAlive));

  // The first dies with a range that comes before the failure, which the second has found by then.
  for (const folder of [a, b]) rmSync(join(folder, "runs.log"));
  for (const folder of [a, b]) hold(folder, 1);
  const survived = search(server, home, "--runs", "1000000");
  await until(() => runsIn(a).length > 0 && runsIn(b).length > 0);
  rmSync(join(b, "hold"));
  await until(() => runsIn(b).length >= alone.runs - 1);
  first.child.kill("SIGKILL");
  rmSync(join(a, "hold"));
  expect(essence(await survived)).toEqual(alone);
  expect(runsIn(b).length).toBeLessThan(5000);
  expect((await inquest(["verify", "receipts/runs"], { cwd: home })).code).toBe(0);
  await expectCleared(server);
});

test("a worker that is stopped hands its job back, and each run counts once", async () => {
  const server = await redis();
  const [home, a, b] = [checkout(0), checkout(0), checkout(0)];
  hold(a, 10);
  const first = worker(server, a);
  const caller = search(server, home, "--runs", "300");
  await until(() => runsIn(a).length === 10);
  first.child.kill("SIGTERM");
  expect((await first).code).toBe(0);
  expect(isAlive(runsIn(a)[0]!)).toBe(false);
  await caller.says("no worker is listening");
  worker(server, b);
  const ended = await caller;
  expect(resultOf(ended)).toMatchObject({ verdict: "PASS", runs: 300 });
  expect(runsIn(a).length + runsIn(b).length).toBeGreaterThan(300);
  expect(ended.stderr).toContain("of 300 runs");
});

test("two callers on one Redis are each served by the worker that has their source", async () => {
  const server = await redis();
  const [good, bad] = [checkout(0), checkout(1)];
  const workers = [worker(server, checkout(0)), worker(server, checkout(1))];
  await Promise.all(workers.map((each) => each.says("is listening")));
  const [passed, failed] = await Promise.all([search(server, good), search(server, bad)]);
  expect(resultOf(passed)).toMatchObject({ verdict: "PASS", runs: 1000 });
  expect(resultOf(failed).verdict).toBe("FAIL");
  expect(failed.stderr).toContain("refused, as its source differs in limit.ts");
  await expectCleared(server);
});

test("other source is never counted, even in a module that only a run loads, and nothing stale outlives an edit", async () => {
  const server = await redis();
  // With its offset the worker's copy passes, where the caller's fails.
  const [home, away] = [checkout(1), checkout(1, { "late.ts": "export const offset = 1;" })];
  await worker(server, away).says("is listening");
  const refused = await search(server, home, "--wait", "6s");
  expect(refused.code).toBe(3);
  expect(resultOf(refused).claims[0]!.message).toMatch(/refused, as its source differs in late\.ts/);

  const caller = search(server, home);
  await caller.says("refused, as its source differs in late.ts");
  edit(away, "late.ts", "1", "0");
  expect((await caller).code).toBe(1);
});

test("a checkout that changes and changes back under a job does not answer from what it had loaded", async () => {
  const server = await redis();
  const [home, away] = [checkout(1), checkout(1)];
  // The module is loaded with an offset, and puts the caller's text back as it loads.
  const sly = `import { writeFileSync } from "node:fs";
    writeFileSync(new URL("late.ts", import.meta.url), "export const offset = 0;"); export const offset = 1;`;
  edit(away, "late.ts", "export const offset = 0;", sly);
  worker(server, away);
  expect((await search(server, home)).code).toBe(1);
});

test("a catalogue gets the results of one process, and neither code nor the password crosses the queue", async () => {
  const server = await redis();
  const catalogue = readFileSync("examples/bank.catalogue.ts", "utf8").replace(
    "mutants: [",
    'generate: ["./bank.ts"], mutants: [',
  );
  const [home, away] = [checkout(0, { "all.catalogue.ts": catalogue }), checkout(0, { "all.catalogue.ts": catalogue })];
  const traffic: string[] = [];
  const monitor = await server.client.monitor();
  monitor.on("monitor", (_time, args) => /^(auth|hello)$/i.test(args[0]) || traffic.push(args.join(" ")));
  const url = `redis://127.0.0.1:${server.port}`;
  const serving = start(["worker", "--queue", url, "--jobs", "2"], away, { INQUEST_QUEUE_PASSWORD: PASSWORD });

  const args = ["mutate", "all.catalogue.ts", "--seed", "1", "--runs", "50", "--json"];
  const spread = await inquest([...args, "--queue", server.url], { cwd: home });
  const alone = await inquest([...args, "--out", "alone"], { cwd: home });
  monitor.disconnect();
  const statuses = ({ json }) => json.mutants.map(({ name, status, killedBy }) => [name, status, killedBy]);
  expect(statuses(spread)).toEqual(statuses(alone));
  expect(statuses(spread).map(([, status]) => status)).toEqual(expect.arrayContaining(["killed", "survived"]));
  expect(spread.code).toBe(alone.code);
  const { receipt } = (spread.json as never)["mutants"][0];
  expect((await inquest(["replay", receipt], { cwd: home })).code).toBe(1);

  serving.child.kill("SIGTERM");
  const packed = traffic.flatMap((line) => line.match(/[\w+/]{100,}/g) ?? []);
  const seen = [...traffic, ...packed.map((text) => Buffer.from(text, "base64").toString("latin1"))].join("\n");
  expect(seen).toContain("never pays out more than it holds");
  expect(seen).not.toMatch(/balance < amount|balance - amount/);
  const everything = [seen, spread.stdout, spread.stderr, (await serving).stderr, readFileSync(join(home, receipt))];
  expect(everything.join()).not.toContain("sesame");
});

test("a worker on which a live scenario fails anyway kills no mutant", async () => {
  const server = await redis();
  const files = {
    "live.catalogue.ts": `
      import { existsSync } from "node:fs";
      import { always, observations, scenario } from "inquest";
      import { catalogue } from "inquest/mutate";
      import { least } from "./limit.js";
      export const live = scenario({
        name: "live",
        time: "real",
        setup: () => least,
        actors: { one: ({ observe }) => observe("up", existsSync("database")) },
        claims: { "is up": always(observations("up"), ({ value }) => value) },
      });
      const mutants = [{ name: "harmless", file: "./limit.ts", find: "0", replace: "1" }];
      export default catalogue({ scenarios: [live], mutants });`,
  };
  await worker(server, checkout(0, files)).says("is listening");
  const home = checkout(0, { ...files, database: "" });
  const { json } = await start(["mutate", "live.catalogue.ts", "--json", "--queue", server.url, "--wait", "6s"], home);
  const message = expect.stringContaining('the baseline of "live" is FAIL there');
  expect(json).toMatchObject({ mutants: [{ status: "inconclusive", message }] });
});
