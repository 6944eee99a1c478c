// `npm run demo`: finds the race in bank.ts, then prints its receipt. Finding it is this script's success.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const inquest = (args, stdout) =>
  spawnSync(process.execPath, ["dist/packages/cli/src/main.js", ...args], {
    cwd: root,
    stdio: ["ignore", stdout, "inherit"],
  });

const search = ["run", "examples/overdraft.scenario.ts", "--name", "bank"];
console.log(`$ inquest ${search.join(" ")}`);
const found = inquest([...search, "--json"], "pipe");
if (found.status !== 1) {
  console.error("The race was not found.");
  process.exit(1);
}
const [{ receipt, runs }] = JSON.parse(found.stdout).results;
console.log(`The race showed in run ${runs}.\n\n$ inquest show ${receipt}`);
process.exitCode = inquest(["show", receipt], "inherit").status === 2 ? 1 : 0;
