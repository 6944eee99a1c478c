import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readReceipt } from "#evidence";
import { inquest, project } from "../../../testing/project.js";

const SCENARIOS = `import fc from "fast-check";
import { always, observations, scenario, sometimes } from "inquest";
const seen = observations("n");
const add = async ({ system }) => system.set((await system.get()) + 1);
const counter = (name, claims, more) => scenario({
  name,
  setup: (world) => world.control("counter", { n: 0, async get() { return this.n; }, async set(n) { this.n = n; } }),
  actors: { a: add, b: add },
  inspect: ({ system, input, observe }) => observe("n", { n: system.n, input }),
  claims,
  ...more,
});
const input = fc.noBias(fc.nat(999));
export const rare = counter("rare", { holds: always(seen, ({ value }) => value.n === 2 || value.input < 990) }, { input });
export const sound = counter("sound", { holds: always(seen, ({ value }) => value.n > 0), high: sometimes(seen, ({ value }) => value.input >= 990) }, { input });
export const small = counter("small", { holds: always(seen, ({ value }) => value.n > 0) });
export const fresh = counter("fresh", { holds: always(seen, ({ value }) => value.n > 0) }, {
  setup: async (world) => world.control("counter", (await world.import("./counter.js")).counter),
});
let made = 0;
export const leaky = counter("leaky", { holds: always(seen, () => true) }, { inspect: ({ observe }) => observe("n", made++) });`;

function workbench() {
  const cwd = project({
    "a.scenario.js": SCENARIOS,
    "counter.js": "export const counter = { n: 0, async get() { return this.n; }, async set(n) { this.n = n; } };",
  });
  async function command(...args) {
    const ended = await inquest([...args.join(" ").split(" "), "--json"], { cwd });
    return ended.code === 2 ? ended : { code: ended.code, ...ended.json.results[0] };
  }
  const shards = (flags, of) =>
    Promise.all(Array.from({ length: of }, (_, at) => command(`run ${flags} --shard ${at + 1}/${of} --out shards`)));
  return { cwd, command, shards };
}

const essence = ({ code, verdict, runs, input, digest }) => ({ code, verdict, runs, input, digest });

test("a failure is the same with one job, with three, and from merged shards", async () => {
  const { cwd, command, shards } = workbench();
  const flags = "--name rare --seed 5";
  const whole = await command(`run ${flags}`);
  expect([whole.code, whole.input, whole.runs > 4]).toEqual([1, 990, true]);
  expect(readReceipt(join(cwd, whole.receipt)).parents).toEqual([
    { relation: "shrunk-from", digest: expect.any(String) },
  ]);
  expect(essence(await command(`run ${flags} --jobs 3`))).toEqual(essence(whole));

  const parts = await shards(`${flags} --runs ${2 * whole.runs}`, 4);
  expect(parts[0].verdict).toBe("PASS");
  expect(essence(await command("judge --merge shards"))).toEqual(essence(whole));
  const later = await command("judge --merge", parts.find(({ verdict }) => verdict === "FAIL").receipt);
  expect([later.code, later.notes.join()]).toEqual([1, expect.stringMatching(/might have failed earlier/)]);
});

test("merged shards pass only if all are there, and all are of one search", async () => {
  const { cwd, command, shards } = workbench();
  const flags = "--name sound --seed 5 --runs 600";
  const [whole, parts] = await Promise.all([command(`run ${flags}`), shards(flags, 3)]);
  const merged = await command("judge --merge shards --out shards");
  const evidence = ({ claims }) => claims.map((claim) => claim.evidence);
  expect([essence(merged), evidence(merged)]).toEqual([essence(whole), evidence(whole)]);
  expect([merged.code, readdirSync(join(cwd, "shards")).length]).toEqual([0, 4]);
  expect((await command("judge --merge shards")).code).toBe(0);

  const partial = await command("judge --merge", parts[0].receipt, parts[2].receipt);
  expect([partial.code, partial.claims[0].message]).toEqual([3, "shard 2/3 is missing"]);
  expect([(await command("replay", partial.receipt)).code, (await command("judge", partial.receipt)).code]).toEqual([
    3, 3,
  ]);

  const stranger = await command("run --name sound --seed 6 --runs 600 --shard 2/3");
  const mixed = await command("judge --merge", parts[0].receipt, stranger.receipt, parts[2].receipt);
  expect([mixed.code, mixed.stderr]).toEqual([2, expect.stringMatching(/the same --seed, and they have 5 and 6/)]);
  const unsharded = await command("judge --merge", whole.receipt);
  expect([unsharded.code, unsharded.stderr]).toEqual([2, expect.stringMatching(/is not a shard's receipt/)]);
});

test("a systematic search is exhausted with many jobs and across workers, and of its shards only when merged", async () => {
  const { command, shards } = workbench();
  const extent = ({ verdict, runs, exhausted }) => [verdict, runs, exhausted];
  const flags = "--strategy systematic --seed 1 --runs 450";
  expect(extent(await command(`run --name small ${flags} --jobs 2`))).toEqual(["PASS", 252, true]);
  // Each run loads the project afresh, so the worker is replaced on the way.
  expect(extent(await command(`run --name fresh ${flags}`))).toEqual(["PASS", 252, true]);
  expect((await shards(`--name small ${flags}`, 3)).map(extent)).toEqual([
    ["PASS", 150, false],
    ["PASS", 102, false],
    ["INCONCLUSIVE", 0, false],
  ]);
  expect(extent(await command("judge --merge shards"))).toEqual(["PASS", 252, true]);

  const leaky = await command(`run --name leaky ${flags}`);
  expect([extent(leaky), leaky.notes]).toEqual([
    ["PASS", 252, false],
    [expect.stringMatching(/the observation n by world/)],
  ]);
});

test("--time ends a search that --runs would not, and says so", async () => {
  const { command } = workbench();
  const { code, runs, notes } = await command("run --name small --runs 1000000000 --time 300ms --jobs 2");
  expect([code, notes]).toEqual([0, [`The time ran out after ${runs} of 1000000000 runs.`]]);
  expect((await command("run --name small --time 300ms")).code).toBe(0);
});
