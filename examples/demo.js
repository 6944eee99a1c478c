// `npm run demo`: probes the shop in shop/, which has a race. Finding it is this script's success.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

const cli = join(import.meta.dirname, "../dist/packages/cli/src/main.js");
const args = ["probe", "requests.http", "--store", "DATA_DIR=files", "--", "node", "server.js"];
console.log(`$ cd examples/shop\n$ inquest ${args.join(" ")}`);
const { status } = spawnSync(process.execPath, [cli, ...args], {
  cwd: join(import.meta.dirname, "shop"),
  stdio: "inherit",
});
if (status !== 1) console.error("The race was not found.");
process.exitCode = status === 1 ? 0 : 1;
