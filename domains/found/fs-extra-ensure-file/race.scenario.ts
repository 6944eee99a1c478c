import { readFileSync } from "node:fs";
import fse from "fs-extra";
import { always, observations, scenario } from "inquest";
import { scratch } from "inquest/files";

const CLAIM = "both lines are in the file";

async function log(file: string, line: string): Promise<void> {
  await fse.ensureFile(file);
  await fse.appendFile(file, `${line}\n`);
}

export default scenario({
  name: "fs-extra: ensureFile beside a write",
  runs: 200,
  expectFail: CLAIM,
  setup: (world) => `${scratch(world, "disk")}/log`,
  actors: { ann: ({ system }) => log(system, "ann"), bob: ({ system }) => log(system, "bob") },
  inspect: ({ system, observe }) => observe("lines", readFileSync(system, "utf8").trim().split("\n")),
  claims: { [CLAIM]: always(observations<string[]>("lines"), ({ value }) => value.length === 2) },
});
