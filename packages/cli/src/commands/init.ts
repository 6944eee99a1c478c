import { relative } from "node:path";
import { offerFor } from "#probe";
import { findRoot, initProject } from "#project";
import { oneLine, shellWord } from "#report";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  command.description("add a first scenario, a script and an ignore line; nothing is overwritten").action(() => {
    for (const { file, what, added } of initProject(process.cwd())) {
      console.log(`${oneLine(relative(".", file))}: ${added ? "added" : "already has"} ${what}`);
    }
    console.log("\nNext: npx inquest run");
    const offer = offerFor(findRoot("."));
    if (!offer) return;
    const first = offer.hasRequests ? "" : " list one user's ordinary requests in requests.http, and";
    console.log(`\nThis looks like a service. To find its races with no scenario,${first} run:`);
    console.log(
      `  ${oneLine(offer.command.map((word) => (/^--[a-z]*$/.test(word) ? word : shellWord(word))).join(" "))}`,
    );
  });

export default define;
