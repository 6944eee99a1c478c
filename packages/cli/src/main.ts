#!/usr/bin/env node
import { startAhead } from "#project/process";
import { version } from "./version.js";

const args = process.argv.slice(2);

// `--version` is answered before anything else loads.
if (args.length === 1 && args[0] === "--version") console.log(version);
else {
  if (["run", "replay", "mutate"].includes(args[0]!)) startAhead();
  await (await import("./program.js")).main(args);
}
