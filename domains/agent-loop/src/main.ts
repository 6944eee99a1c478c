#!/usr/bin/env node
const [command, ...args] = process.argv.slice(2);

// Codex runs the hook at the end of every turn, so it loads nothing that the other commands need.
if (command === "stop-hook" && !args.includes("--help") && !args.includes("-h")) {
  await (await import("./hook/stop-hook.js")).stopHook(args);
} else await (await import("./program.js")).main(process.argv.slice(2));
