import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import fse from "fs-extra";
import { actions, always, eventually, observations, scenario } from "inquest";
import { scratch } from "inquest/files";

const CLAIM = "neither file is lost";

const move = (disk: string, name: string): Promise<void> =>
  fse.move(`${disk}/${name}`, `${disk}/report`, { overwrite: false });

export default scenario({
  name: "fs-extra: two moves to one name",
  runs: 200,
  expectFail: CLAIM,
  setup(world) {
    const disk = scratch(world, "disk");
    for (const name of ["ann", "bob"]) writeFileSync(`${disk}/${name}`, name);
    return disk;
  },
  actors: {
    ann: ({ system, act }) => act("move", "ann", () => move(system, "ann")).catch(() => {}),
    bob: ({ system, act }) => act("move", "bob", () => move(system, "bob")).catch(() => {}),
  },
  inspect({ system, observe }) {
    const contents = readdirSync(system).map((name) => readFileSync(`${system}/${name}`, "utf8"));
    observe("contents", contents.sort());
  },
  claims: {
    [CLAIM]: always(observations<string[]>("contents"), ({ value }) => value.join() === "ann,bob"),
    "a move succeeds": eventually(actions("move"), ({ outcome }) => outcome === "ok"),
  },
});
