#!/usr/bin/env node
import { version } from "./version.js";

// `--version` is answered before anything else loads.
if (process.argv.length === 3 && process.argv[2] === "--version") console.log(version);
else await (await import("./program.js")).main(process.argv.slice(2));
