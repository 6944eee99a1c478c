import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inquest, project, ROOT } from "../../../testing/project.js";

const scenariosIn = (page) =>
  [...readFileSync(join(ROOT, "docs", page), "utf8").matchAll(/```ts\n(import [^]*?)```/g)].map(([, code]) => code);

test("the scenarios in the manual give the verdicts that it says", async () => {
  const [[save, sort], [redis]] = [scenariosIn("drivers.md"), scenariosIn("live.md")];
  const sources = [
    save,
    save.replace('writeFile("state.tmp"', 'writeFile("state"').replace(/await fs.rename.*/, ""),
    sort,
    redis,
    redis.replace("String(port)]", 'String(port), "--appendonly", "yes", "--appendfsync", "always"]'),
  ];
  const cwd = project(Object.fromEntries(sources.map((code, at) => [`${at}.scenario.ts`, code])));
  symlinkSync(join(ROOT, "node_modules/ioredis"), join(cwd, "node_modules/ioredis"));
  const { json, stdout } = await inquest(["run", "--json"], { cwd });
  expect(
    json.results.map(({ verdict }) => verdict),
    stdout,
  ).toEqual(["PASS", "FAIL", "PASS", "FAIL", "PASS"]);
});
