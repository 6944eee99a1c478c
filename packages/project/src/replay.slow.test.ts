import { cpSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readReceipt, writeReceipt } from "#evidence";
import { edit, examples, inquest, project } from "../../../testing/project.js";

const claimsOf = ({ claims }) => claims.map(({ name, verdict }) => [name, verdict]);

async function overdraft() {
  const cwd = project(examples());
  const [found] = (await inquest(["run", "overdraft.scenario.ts", "--name", "bank", "--json", "--seed", "3"], { cwd }))
    .json.results;
  const again = async (command, ...more) =>
    (await inquest([command, found.receipt, "--json", ...more], { cwd })).json.results[0];
  return { cwd, found, again };
}

test("a receipt replays 100 times with one evidence digest, in a new process and a moved folder", async () => {
  const cwd = project(examples());
  const { results } = (await inquest(["run", "--json"], { cwd })).json;
  const moved = project(examples());
  const copies = results.flatMap((result, at) =>
    Array.from({ length: 100 }, (_, copy) => {
      cpSync(join(cwd, result.receipt), join(moved, `${at}-${copy}.receipt`));
      return { path: `${at}-${copy}.receipt`, result };
    }),
  );
  const replayed = (await inquest(["replay", ...copies.map(({ path }) => path), "--json"], { cwd: moved })).json
    .results;
  const essence = (result) => [result.digest, claimsOf(result), result.diverged, result.sourceChanged];
  expect(replayed.map(essence)).toEqual(copies.map(({ result }) => essence(result)));
});

test("judge gives the same verdicts and never calls setup", async () => {
  const { cwd, found, again } = await overdraft();
  edit(cwd, "overdraft.scenario.ts", "async setup(world) {", "async setup(world) { process.exit(9);");
  const judged = await again("judge");
  expect([claimsOf(judged), judged.digest, judged.sourceChanged]).toEqual([claimsOf(found), found.digest, true]);
  const parent = readReceipt(join(cwd, found.receipt));
  expect(readReceipt(join(cwd, judged.receipt)).parents).toEqual([
    { relation: "rejudged-from", digest: parent.digest },
  ]);
  expect(parent.parents.map(({ relation }) => relation)).toEqual(["shrunk-from"]);
});

test("judge --claims applies other claims to the stored events", async () => {
  const { cwd, again } = await overdraft();
  const claims =
    'import { always, calls } from "inquest"; export default { joint: always(calls(), (c) => c.input[0] === "joint") };';
  writeFileSync(join(cwd, "claims.ts"), claims);
  expect(claimsOf(await again("judge", "--claims", "claims.ts"))).toEqual([
    ["joint", "PASS"],
    ["completes", "PASS"],
  ]);
});

test("a bug that only moved is still FAIL, and one that is repaired is PASS", async () => {
  const { cwd, again } = await overdraft();
  edit(cwd, "bank.ts", "async get(", "async read(");
  edit(
    cwd,
    "bank.ts",
    "await this.store.get(account)",
    "(await this.store.read('other'), await this.store.read(account))",
  );
  expect(await again("replay")).toMatchObject({ verdict: "FAIL", input: 51, diverged: true, sourceChanged: true });
  edit(cwd, "overdraft.scenario.ts", '"bank", Bank', '"bank", SerialBank');
  expect(await again("replay")).toMatchObject({ verdict: "PASS", diverged: true });
});

test("a file that is edited during a search counts as changed", async () => {
  const cwd = project(examples());
  const append = 'process.getBuiltinModule("fs").appendFileSync("bank.ts", "\\n");';
  edit(cwd, "overdraft.scenario.ts", "async setup(world) {", `async setup(world) { ${append}`);
  const [{ receipt }] = (await inquest(["run", "--name", "serial bank", "--runs", "1", "--json"], { cwd })).json
    .results;
  expect((await inquest(["judge", receipt, "--json"], { cwd })).json.results[0].sourceChanged).toBe(true);
});

test("a claim that is gone is INCONCLUSIVE", async () => {
  const { cwd, again } = await overdraft();
  edit(cwd, "overdraft.scenario.ts", '"never pays out', '// "never pays out');
  for (const result of [await again("replay"), await again("judge")]) {
    expect([result.verdict, result.claims.at(-1).reason]).toEqual(["INCONCLUSIVE", "claim-gone"]);
  }
});

test("--scenario follows a rename, and a receipt never loads code from outside the project", async () => {
  const { cwd, found, again } = await overdraft();
  renameSync(join(cwd, "overdraft.scenario.ts"), join(cwd, "renamed.ts"));
  expect(await inquest(["replay", found.receipt], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--scenario"),
  });
  expect((await again("replay", "--scenario", "renamed.ts")).digest).toBe(found.digest);

  const outside = join(project(examples()), "overdraft.scenario.ts");
  symlinkSync(outside, join(cwd, "link.ts"));
  for (const file of [outside, join("..", ...outside.split("/").slice(-2)), "link.ts"]) {
    const { path } = writeReceipt(cwd, { ...readReceipt(join(cwd, found.receipt)), file });
    expect(await inquest(["replay", path], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("outside"),
    });
  }
});

test("a damaged receipt is refused by every command that would act on it", async () => {
  const { cwd, found } = await overdraft();
  const bytes = readFileSync(join(cwd, found.receipt));
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(join(cwd, found.receipt), bytes);
  for (const command of ["replay", "judge", "verify"])
    expect((await inquest([command, found.receipt], { cwd })).code).toBe(2);
});
