/** Runs first in a process or thread that a mutant's run starts. Its URL names the folder that holds the overlay. */
import { appendFileSync, existsSync } from "node:fs";
import { register } from "node:module";
import { join } from "node:path";
import { preloadInChildren } from "./children.js";
import { LOAD_FAILED, type Overlay, SHARED } from "./overlay.js";
import { Probes } from "./probes.js";
import { readFromDisk, useSources } from "./sources.js";

const folder = new URL(import.meta.url).searchParams.get("folder")!;

/** At once and synchronously, since a scenario may kill this process at any moment. */
function report(what: number | string): void {
  try {
    appendFileSync(join(folder, SHARED.reports), `${what}\n`);
  } catch {
    // This process has outlived its mutant, and nobody is listening.
  }
}

if (existsSync(folder)) {
  const { sources, sitesByFile } = JSON.parse(readFromDisk(join(folder, SHARED.overlay), "utf8")) as Overlay;
  const probes = new Probes(report);
  process.on("uncaughtExceptionMonitor", () => probes.loading > 0 && report(LOAD_FAILED));
  useSources(sources, (file) => sitesByFile?.[file]?.forEach((site) => probes.at(site)));
  register("./sources.js", import.meta.url, { data: sources });
  preloadInChildren(() => import.meta.url);
}
