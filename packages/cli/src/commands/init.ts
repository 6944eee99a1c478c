import { relative } from "node:path";
import { initProject } from "#project";
import { oneLine } from "#report";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  command.description("add a first scenario, a script and an ignore line; nothing is overwritten").action(() => {
    for (const { file, what, added } of initProject(process.cwd())) {
      console.log(`${oneLine(relative(".", file))}: ${added ? "added" : "already has"} ${what}`);
    }
    console.log("\nNext: npx inquest run");
  });

export default define;
