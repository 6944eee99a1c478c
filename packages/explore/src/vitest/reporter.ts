/** Runs in vitest's main process. It is the first of our code that sees each project's resolved configuration. */
import { fileURLToPath } from "node:url";
import type { Reporter, TestModule, Vitest } from "vitest/node";
import { openChannel } from "../channel.js";
import type { VitestSettings } from "../test-receipt.js";

/** The environment variable that tells workers how vitest was started. */
export const SETTINGS = "INQUEST_VITEST_SETTINGS";

const SETUP = fileURLToPath(new URL("./setup.mjs", import.meta.url));
const NODE_POOLS = ["forks", "threads", "vmForks", "vmThreads"];

const asGlob = (path: string): string => path.replace(/[()[\]{}*?!+@|]/g, "\\$&");

export default class ExploringReporter implements Reporter {
  readonly #channel = openChannel()!;

  onInit(vitest: Vitest): void {
    const { projects, vite } = vitest;
    const { root, mode } = vitest.config;
    const { job } = this.#channel.request;
    const only = job.kind === "search" ? job.files : undefined;
    const settings: VitestSettings = { root, config: vite.config.configFile, mode };
    for (const project of projects) {
      const { config } = project;
      // More filters on the command line would add files, where these must take some away.
      if (only) config.include = only.filter((file) => project.matchesTestGlob(file)).map(asGlob);
      // A browser, or a pool of another runtime, has no Node to patch.
      if (config.browser.enabled || !NODE_POOLS.includes(config.pool)) continue;
      // The scheduler needs a process of its own, and a stuck one can be ended.
      config.pool = "forks";
      config.setupFiles = [SETUP, ...config.setupFiles];
      config.env = { ...config.env, [SETTINGS]: JSON.stringify(settings) };
      config.disableConsoleIntercept = true;
      config.snapshotOptions = { ...config.snapshotOptions, updateSnapshot: "none" };
    }
  }

  onTestRunStart(files: readonly unknown[]): void {
    this.#channel.tell({ kind: "started", files: files.length });
  }

  onTestRunEnd(files: readonly TestModule[]): void {
    for (const file of files) {
      const [error] = file.errors();
      this.#channel.tell({ kind: "ended", file: file.moduleId, message: error?.message });
    }
  }
}
