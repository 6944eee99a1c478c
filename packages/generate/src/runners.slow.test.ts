import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { edit, inquest, launch, project, ROOT } from "../../../testing/project.js";

const LIVE = `import { always, observations, scenario } from "inquest";
export default scenario({
  name: "till", time: "real", setup: () => undefined,
  actors: { clerk: ({ observe }) => observe("change", 1 + 2) },
  claims: { "gives the right change": always(observations("change"), (o) => o.value === 2) },
});`;

test.for([
  ["vitest", ["node_modules/vitest/vitest.mjs", "run"]],
  ["node", ["--test"]],
  ["jest", ["node_modules/jest/bin/jest.js"]],
])("a %s test of a live run is red, and green once the system is repaired", async ([runner, args]) => {
  const cwd = project({ "till.scenario.ts": LIVE });
  symlinkSync(join(ROOT, "node_modules/jest"), join(cwd, "node_modules/jest"));
  const [{ receipt }] = (await inquest(["run", "--json"], { cwd })).json.results;
  const generate = (...flags) => inquest(["generate", receipt, "--runner", runner, "--json", ...flags], { cwd });
  const { files } = (await generate()).json;
  const red = await launch(process.execPath, [...args, ...files], { cwd });
  expect(red.code).toBe(1);
  expect(red.stdout + red.stderr).toMatch(/FAIL gives the right change[^]*change = 3/);
  edit(cwd, "till.scenario.ts", "1 + 2", "1 + 1");
  expect(await launch(process.execPath, [...args, ...files], { cwd })).toMatchObject({ code: 0 });

  if (runner === "vitest") return;
  // Only under the runner does the claim fail, so `--check` must have run it.
  edit(cwd, "till.scenario.ts", "1 + 1", "process.env.JEST_WORKER_ID || process.env.NODE_TEST_CONTEXT ? 3 : 2");
  expect((await generate("--check")).json.problems).toEqual([
    `${files[0]}: "gives the right change" is PASS on replay, but under ${runner} it is failed`,
  ]);
});
