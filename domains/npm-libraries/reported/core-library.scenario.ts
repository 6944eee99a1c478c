// https://github.com/microsoft/rushstack/issues/5654: the retry after making a link's folder ignores `alreadyExistsBehavior`.
import { writeFileSync } from "node:fs";
import { type ActorContext, always, observations, scenario } from "inquest";
import { scratch } from "inquest/files";
import { aroundFix, outcomeOf } from "./around-fix.js";

interface CoreLibrary {
  FileSystem: { createHardLinkAsync(options: object): Promise<void> };
}

const BOTH = "a link that is there already is no error";

export default await aroundFix<CoreLibrary>("core-library", BOTH, ({ FileSystem }, common) => {
  async function link({ system: folder, observe }: ActorContext<string, undefined>): Promise<void> {
    const paths = { linkTargetPath: `${folder}/tool`, newLinkPath: `${folder}/bin/tool` };
    observe("outcome", await outcomeOf(FileSystem.createHardLinkAsync({ ...paths, alreadyExistsBehavior: "ignore" })));
  }
  return scenario({
    ...common,
    setup(world) {
      const folder = scratch(world, "disk");
      writeFileSync(`${folder}/tool`, "");
      return folder;
    },
    actors: { first: link, second: link },
    claims: { [BOTH]: always(observations<string>("outcome"), ({ value }) => value === "ok") },
  });
});
