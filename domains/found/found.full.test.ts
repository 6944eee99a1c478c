// Needs `initdb`, `postgres` and `mongod` on the PATH.
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { edit, inquest, launch, scratch } from "../../testing/project.js";

const HERE = import.meta.dirname;
const BUGS = readdirSync(HERE).filter((name) => existsSync(join(HERE, name, "proof.mjs")));

const read = (...path) => readFileSync(join(HERE, ...path), "utf8");
const prove = (folder) => launch(process.execPath, ["proof.mjs"], { cwd: folder });
const json = (args, options) => inquest([...args, "--json", "--out", scratch()], options);

/** A copy of a bug's folder, which loads a repaired copy of the package, and every other package as it is. */
async function repaired(bug) {
  const { default: edits } = await import(join(HERE, bug, "repair.mjs"));
  const domains = scratch();
  const copy = join(domains, "found");
  const packages = edits.map(({ file }) => join("node_modules", file.split("/")[0]));
  for (const name of new Set([bug, "package.json", "hold.mjs", "temporary.mjs", ...packages])) {
    cpSync(join(HERE, name), join(copy, name), { recursive: true });
  }
  symlinkSync(join(HERE, "node_modules"), join(domains, "node_modules"));
  symlinkSync(join(HERE, "../orders"), join(domains, "orders"));
  for (const { file, find, replace } of edits) {
    expect(read("node_modules", file).split(find), find).toHaveLength(2);
    edit(join(copy, "node_modules"), file, find, replace);
  }
  return join(copy, bug);
}

beforeAll(async () => {
  const { code, stderr } = await launch("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: HERE });
  expect(code, stderr).toBe(0);
}, 900_000);

test("the table lists every bug, with the version that is pinned", () => {
  const { dependencies } = JSON.parse(read("package.json"));
  const rows = [...read("README.md").matchAll(/^\| `(\S+)` (\S+) \| \[.*?\]\((.*?)\/README\.md\)/gm)];
  expect(rows.map(([, , , bug]) => bug).sort()).toEqual(BUGS);
  for (const [, name, version] of rows) expect(version, name).toBe(dependencies[name]);
});

describe.each(BUGS)("%s", (bug) => {
  const folder = join(HERE, bug);

  test("its proof shows it with no Inquest", async () => {
    const { code, stderr } = await prove(folder);
    expect(code, stderr).toBe(0);
  });

  test("a search finds it, and so does a replay of the kept receipts", async () => {
    const [ran, replayed] = [await json(["run", folder]), await json(["replay", folder])];
    const names = ran.json.results.map(({ name }) => name).sort();
    for (const { code, json: report, stdout } of [ran, replayed]) {
      const results = report.results.map(({ name, verdict, diverged = false }) => [name, verdict, diverged]);
      expect([code, results.sort()], stdout).toEqual([0, names.map((name) => [name, "FAIL", false])]);
    }
  });

  if (!existsSync(join(folder, "repair.mjs"))) return;

  test("with its repair, the scenario passes and the proof fails", async () => {
    const cwd = await repaired(bug);
    const { json: report, stdout } = await json(["run"], { cwd });
    expect(new Set(report.results.map(({ verdict }) => verdict)), stdout).toEqual(new Set(["PASS"]));
    expect((await prove(cwd)).stderr).toContain("AssertionError");
  });
});
