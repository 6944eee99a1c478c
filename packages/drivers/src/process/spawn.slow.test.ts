import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive } from "../../../../testing/processes.js";
import { inquest, project } from "../../../../testing/project.js";

/** Each family is a shell that ignores SIGTERM, its child, and a child that has left the process group. */
const scenarioWith = (actor, timeout) => `
  import { writeFileSync } from "node:fs";
  import { observations, scenario, sometimes } from "inquest";
  import { scratch } from "inquest/files";
  import { spawn } from "inquest/process";
  const script = "trap '' TERM; sleep 600 & a=$!; setsid sleep 600 & echo $$ $a $!; wait";
  async function family(world, name) {
    const child = spawn(world, name, "sh", ["-c", script]);
    const pids = (await child.ready({ line: /^\\d+ \\d+ \\d+$/ })).split(" ").map(Number);
    return { child, pids, folder: scratch(world, name) };
  }
  export default scenario({
    name: "families",
    time: "real",
    timeout: ${timeout},
    async setup(world) {
      const both = [await world.once("shared", () => family(world, "shared")), await family(world, "own")];
      both[1].child.pause();
      writeFileSync("made.json", JSON.stringify({ worker: process.pid, both }));
    },
    actors: { async one() { console.log("running"); ${actor} } },
    claims: { started: sometimes(observations()) },
  });`;

const WAIT = "await new Promise((resolve) => setTimeout(resolve, 1e6));";

/** Inquest is frozen first, or it might see its worker die and end by itself. */
function killBoth({ cli, worker }) {
  process.kill(cli, "SIGSTOP");
  for (const pid of [worker, cli]) process.kill(pid, "SIGKILL");
}

test.each([
  ["a failure", 'throw new Error("no");', undefined, 1],
  ["a timeout", WAIT, undefined, 3],
  ["a spin", "for (;;);", undefined, 3],
  ["process.exit", "process.exit(0);", undefined, 3],
  ["Ctrl-C", WAIT, ({ cli }) => process.kill(cli, "SIGINT"), 3],
  ["a SIGKILL of Inquest", WAIT, ({ cli }) => process.kill(cli, "SIGKILL"), null],
  ["a SIGKILL of its worker", WAIT, ({ worker }) => process.kill(worker, "SIGKILL"), 3],
  ["a SIGKILL of both", WAIT, killBoth, null],
])("no descendant and no scratch folder outlives %s", async (title, actor, strike, code) => {
  const cwd = project({ "a.scenario.ts": scenarioWith(actor, /timeout|spin/.test(title) ? 3000 : 60_000) });
  const running = inquest(["run"], { cwd });
  await once(running.child.stderr, "data");
  const { worker, both } = JSON.parse(readFileSync(join(cwd, "made.json"), "utf8"));
  const pids = both.flatMap((family) => family.pids);
  if (strike) expect(pids.filter(isAlive)).toHaveLength(6);
  strike?.({ cli: running.child.pid, worker });
  expect((await running).code).toBe(code);
  const left = () => [...[worker, ...pids].filter(isAlive), ...both.map(({ folder }) => folder).filter(existsSync)];
  await expect.poll(left, { timeout: 20_000 }).toEqual([]);
});
