/** A mutant must hold however its file comes to be loaded, and be seen to run there. */
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inquest, project, ROOT, scratch } from "../../../testing/project.js";

const source = (exported, typed = "") => `
function answer()${typed} { return 40 + 2; }
function unused() { return "never"; }
${exported}
`;
const ESM = "export { answer };";
const CJS = "module.exports = { answer };";
const child = (name, load, typed) => ({
  [name]: source("console.log(answer());", typed),
  load,
});

/** Each way has a file of its own, and an expression that comes to that file's answer. */
const WAYS = {
  "import of CommonJS": { "a.cjs": source(CJS), load: `(await import("./a.cjs")).default.answer()` },
  require: { "b.cjs": source(CJS), load: `createRequire(import.meta.url)("./b.cjs").answer()` },
  "world.import": { "c.ts": source(ESM, ": number"), load: `(await world.import("./c.js")).answer()` },
  "a library": { "node_modules/lib/index.js": source(CJS), load: `(await import("lib")).default.answer()` },
  "a child with an empty environment": child("d.js", `(await run(node, ["d.js"], { env: {} })).stdout`),
  "a shell's child": child("e.cjs", "execSync(`'${node}' e.cjs | cat`)"),
  "a grandchild": child(
    "f.js",
    `execFileSync(node, ["-e", "child_process.spawn(process.execPath, ['f.js'], { env: {}, stdio: 'inherit' })"])`,
  ),
  "a TypeScript child": child("g.ts", `(await run(node, ["--import", "tsx", "g.ts"])).stdout`, ": number"),
  "a child of tsx, as CommonJS": child(
    "h.cts",
    `(await run(node, ["node_modules/tsx/dist/cli.mjs", "h.cts"])).stdout`,
    ": number",
  ),
  "a thread": child("i.js", `(await once(new Worker("./i.js", { stdout: true }).stdout, "data"))[0]`),
  "a thread that shares the environment": child(
    "j.cjs",
    `(await once(new Worker("./j.cjs", { stdout: true, env: SHARE_ENV }).stdout, "data"))[0]`,
  ),
  "a thread made from text": child(
    "k.cjs",
    `(await once(new Worker("require('./k.cjs')", { stdout: true, eval: true }).stdout, "data"))[0]`,
  ),
};

const catalogueOf = (name, load, mutants) => `
import { execFile, execFileSync, execSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { promisify } from "node:util";
import { SHARE_ENV, Worker } from "node:worker_threads";
import { always, observations, scenario } from "inquest";
import { catalogue } from "inquest/mutate";
const [run, node] = [promisify(execFile), process.execPath];
export default catalogue({
  scenarios: Object.entries({ ${load} }).map(([name, load]) => scenario({
    name, runs: 1, timeout: 60000, time: ${JSON.stringify(name)},
    setup: (world) => world,
    actors: { reader: async ({ system, observe }) => observe("answer", Number(await load(system))) },
    claims: { "is 42": always(observations("answer"), (o) => o.value === 42) },
  })),
  mutants: ${JSON.stringify(mutants)},
});`;

function projectOf(ways, mutants, time = "virtual") {
  const files = Object.assign({}, ...Object.values(ways).map(({ load: _load, ...own }) => own));
  const loads = Object.entries(ways).map(([name, { load }]) => `${JSON.stringify(name)}: async (world) => ${load}`);
  const cwd = project({
    ...files,
    "node_modules/lib/package.json": "{}",
    "all.catalogue.ts": catalogueOf(time, loads.join(",\n"), mutants),
  });
  symlinkSync(join(ROOT, "node_modules/tsx"), join(cwd, "node_modules/tsx"));
  return cwd;
}

const statuses = ({ mutants }) =>
  Object.fromEntries(mutants.map(({ name, status, message }) => [name, [status, message].join(" ").trim()]));

test("a mutant is killed however its file is loaded, and its receipt replays", async () => {
  const mutants = Object.entries(WAYS).flatMap(([name, way]) => [
    { name, file: Object.keys(way)[0], find: "40 + 2", replace: "40 - 2" },
    { name: `unused in ${name}`, file: Object.keys(way)[0], find: '"never"', replace: '""' },
  ]);
  const cwd = projectOf(WAYS, mutants);
  const env = { TMPDIR: scratch() };
  const { json } = await inquest(["mutate", "all.catalogue.ts", "--json", "--jobs", "2"], { cwd, env });
  expect(statuses(json)).toEqual(
    Object.fromEntries(mutants.map(({ name }) => [name, name.startsWith("unused") ? "not-reached" : "killed"])),
  );

  const receipts = json.mutants.flatMap(({ receipt }) => receipt ?? []);
  const replayed = await inquest(["replay", ...receipts, "--json"], { cwd, env });
  expect(replayed.json.results.map(({ verdict }) => verdict)).toEqual(receipts.map(() => "FAIL"));
  expect(readdirSync(env.TMPDIR).filter((name) => name.startsWith("inquest"))).toEqual([]);
});

test("in real time, a child that a mutant keeps from loading is no kill", async () => {
  const change = (name, replace) => ({ name, file: "d.js", find: "console.log(answer());", replace });
  const cwd = projectOf(
    { child: WAYS["a child with an empty environment"] },
    [
      change("wrong", "console.log(0);"),
      change("harmless", "console.log(42);"),
      change("bad syntax", "console.log(;"),
      change("throws", "throw new Error('no');"),
      change("bad import", "import './absent.js';"),
    ],
    "real",
  );
  expect(statuses((await inquest(["mutate", "all.catalogue.ts", "--json"], { cwd })).json)).toEqual({
    wrong: "killed",
    harmless: "survived",
    "bad syntax": expect.stringMatching(/^inconclusive it does not load: syntax error at d\.js:4/),
    throws: expect.stringMatching(/^inconclusive it does not load/),
    "bad import": expect.stringMatching(/^inconclusive .* never ran/),
  });
});

test("a file of data is mutated where it is read or imported", async () => {
  const ways = {
    read: { "read.txt": "42", load: `readFileSync("read.txt", "utf8")` },
    imported: { "imported.json": "42", load: `(await import("./imported.json", { with: { type: "json" } })).default` },
    "imported by a child": {
      "child.json": "42",
      "child.js": 'import answer from "./child.json" with { type: "json" }; console.log(answer);',
      load: `(await run(node, ["child.js"])).stdout`,
    },
    neither: { "idle.txt": "42", load: "42" },
  };
  const mutants = Object.entries(ways).map(([name, way]) => ({
    name,
    file: Object.keys(way)[0],
    find: "42",
    replace: "7",
  }));
  const { json } = await inquest(["mutate", "all.catalogue.ts", "--json"], { cwd: projectOf(ways, mutants) });
  expect(statuses(json)).toEqual({
    read: "killed",
    imported: "killed",
    "imported by a child": "killed",
    neither: "not-reached",
  });
});
