/** Runs first in a process or thread that a mutant's run starts. Its URL names the folder that holds the overlay. */
import { existsSync } from "node:fs";
import { register } from "node:module";
import { preloadInChildren } from "./children.js";
import { hasOnlySynchronousHooks, registerHooks } from "./hook-kinds.js";
import { Probes } from "./probes.js";
import { adopt, LOAD_FAILED, report } from "./sharing.js";
import { load } from "./sources.js";

const folder = new URL(import.meta.url).searchParams.get("folder")!;

if (existsSync(folder)) {
  const probes = new Probes((site) => report(folder, site));
  process.on("uncaughtExceptionMonitor", () => probes.loading > 0 && report(folder, LOAD_FAILED));
  adopt(folder);
  // A hook in a thread lies beneath a compiler's of either kind, so that the compiler is given the changed text.
  if (hasOnlySynchronousHooks) registerHooks({ load });
  else register("./preload-hooks.js", import.meta.url, { data: folder });
  preloadInChildren(() => import.meta.url);
}
