/** Runs first in a process or thread that a mutant's run starts. Its URL names the folder that holds the overlay. */
import { existsSync } from "node:fs";
import { register } from "node:module";
import { preloadInChildren } from "./children.js";
import { Probes } from "./probes.js";
import { adopt, LOAD_FAILED, report } from "./sharing.js";

const folder = new URL(import.meta.url).searchParams.get("folder")!;

if (existsSync(folder)) {
  const probes = new Probes((site) => report(folder, site));
  process.on("uncaughtExceptionMonitor", () => probes.loading > 0 && report(folder, LOAD_FAILED));
  adopt(folder);
  register("./preload-hooks.js", import.meta.url, { data: folder });
  preloadInChildren(() => import.meta.url);
}
