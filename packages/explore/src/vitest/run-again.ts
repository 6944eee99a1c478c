/**
 * Runs a test again through vitest's own code, so that hooks, fixtures, snapshots and `expect.assertions` all behave as
 * they do for the project. vitest exports no function that runs one test. So this starts a run of no files, and hands
 * it a block that has no hooks and holds only the test, which still knows its own blocks.
 */
import type { RunnerTestCase, RunnerTestFile } from "vitest";
import type { VitestRunner } from "vitest/suite";
import { NO_ASSERTIONS } from "../expectations.js";
import { expectStateOf } from "./worker-state.js";

export interface RunnerModule {
  startTests(files: string[], runner: VitestRunner): Promise<unknown>;
  setHooks(block: object, hooks: object): void;
}

const NO_HOOKS = { beforeAll: [], afterAll: [], aroundAll: [], beforeEach: [], afterEach: [], aroundEach: [] };
/** What a runner does for whole files, and to tell the main process. */
const SILENCED = [
  "onBeforeCollect",
  "onBeforeRunFiles",
  "onAfterRunFiles",
  "onBeforeRunSuite",
  "onTaskUpdate",
  "onCleanupWorkerContext",
];

/** The first error of a test's last run, as an `Error` again: vitest keeps a plain copy. */
export function errorOf({ result }: RunnerTestCase): Error | undefined {
  if (result?.state !== "fail") return undefined;
  const { name = "Error", message = "the test failed", stack } = result.errors?.[0] ?? {};
  return Object.assign(new Error(message), { name, stack });
}

/** Returns a function that runs the test once, and rejects if it fails. */
export function runAgain(
  { startTests, setHooks }: RunnerModule,
  runner: VitestRunner,
  test: RunnerTestCase,
): () => Promise<void> {
  return () =>
    new Promise((resolve, reject) => {
      Object.assign(test, {
        mode: "run",
        result: undefined,
        retry: 0,
        repeats: 0,
        promises: undefined,
        annotations: [],
      });
      // vitest resets only the global `expect`.
      Object.assign(expectStateOf(test), NO_ASSERTIONS);
      // The real one waits for the main process, unseen by the virtual clock, and so would time the test out.
      Object.assign(test.context, { annotate: async (message: string) => ({ message, type: "notice" }) });
      const block = {
        type: "suite",
        id: `${test.id}_again`,
        name: "",
        mode: "run",
        meta: {},
        file: test.file,
        tasks: [test],
      };
      setHooks(block, NO_HOOKS);
      const again = Object.assign(Object.create(runner) as VitestRunner, {
        ...Object.fromEntries(SILENCED.map((name) => [name, undefined])),
        onCollected: (files: RunnerTestFile[]) => void files.push(block as unknown as RunnerTestFile),
        onAfterRunTask: undefined,
        // What follows this may wait for the main process.
        onAfterRunSuite() {
          const error = errorOf(test);
          if (error) reject(error);
          else resolve();
        },
      });
      startTests([], again).catch(reject);
    });
}
