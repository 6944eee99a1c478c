import { copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inquest, launch, project } from "../../../testing/project.js";

/** Under a runner, each process notes its number, and stays until the other has too. */
const MEETING = `import { readdirSync, writeFileSync } from "node:fs";
import { always, observations, scenario } from "inquest";
export default scenario({
  name: "meeting", time: "real", timeout: 120000, setup: (world) => world.worker,
  actors: { async one({ system, observe }) {
    const folder = process.env.MEETING;
    if (folder) writeFileSync(folder + "/" + system + "-" + process.pid, "");
    while (folder && readdirSync(folder).length < 2) await new Promise((done) => setTimeout(done, 50));
    observe("met", true);
  } },
  claims: { met: always(observations("met"), (o) => o.value) },
});`;

test.for([
  ["vitest", ["node_modules/vitest/vitest.mjs", "run", "--maxWorkers=2"]],
  ["node", ["--test", "--test-concurrency=2"]],
])("generated tests that %s runs at once have different values of world.worker", async ([runner, args]) => {
  const cwd = project({ "meeting.scenario.ts": MEETING });
  const [{ receipt }] = (await inquest(["run", "--json"], { cwd })).json.results;
  const [file] = (await inquest(["generate", receipt, "--runner", runner, "--json"], { cwd })).json.files;
  const twin = file.replace(".test.", "-twin.test.");
  copyFileSync(join(cwd, file), join(cwd, twin));
  const folder = join(cwd, "met");
  mkdirSync(folder);
  const env = { MEETING: folder, VITEST_POOL_ID: undefined };
  const { code, stdout, stderr } = await launch(process.execPath, [...args, file, twin], { cwd, env });
  expect(code, stdout + stderr).toBe(0);
  expect(new Set(readdirSync(folder).map((name) => parseInt(name)))).toEqual(new Set([0, 1]));
});
