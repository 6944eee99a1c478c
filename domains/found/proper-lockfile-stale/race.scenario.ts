import { mkdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { actions, claim, scenario } from "inquest";
import { scratch } from "inquest/files";
import lockfile from "proper-lockfile";

const CLAIM = "at most one caller holds the lock";

const lock = (file: string): Promise<boolean> =>
  lockfile.lock(file).then(
    () => true,
    (error: NodeJS.ErrnoException) => (["ELOCKED", "ENOENT"].includes(error.code!) ? false : Promise.reject(error)),
  );

export default scenario({
  name: "proper-lockfile: two callers find a stale lock",
  runs: 200,
  expectFail: CLAIM,
  async setup(world) {
    const file = `${scratch(world, "disk")}/data`;
    writeFileSync(file, "");
    // The first lock in a process makes an extra call, to learn how precise file times are.
    const release = await lockfile.lock(file);
    await release();
    mkdirSync(`${file}.lock`);
    await sleep(60_000);
    return file;
  },
  actors: {
    ann: ({ system, act }) => act("lock", undefined, () => lock(system)),
    bob: ({ system, act }) => act("lock", undefined, () => lock(system)),
  },
  claims: {
    [CLAIM]: claim(actions<undefined, boolean>("lock"), (all) => {
      const holders = all.filter(({ output }) => output);
      return { holds: holders.length <= 1, cites: holders };
    }),
  },
});
