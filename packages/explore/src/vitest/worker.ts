/** Joins vitest's runner in a worker. vitest runs each test once as it always does, and then we take it. */
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { RunnerTask, RunnerTestCase, RunnerTestFile, RunnerTestSuite } from "vitest";
import type { VitestRunner } from "vitest/suite";
import { installGlobals } from "#runner";
import { type Channel, CHANNEL, openChannel } from "../channel.js";
import { sessionCount } from "../in-process.js";
import { ENVIRONMENTS, type VitestSettings } from "../test-receipt.js";
import { type Candidate, examine } from "./examine.js";
import { SETTINGS } from "./reporter.js";
import { errorOf, runAgain, type RunnerModule } from "./run-again.js";
import { pathWithin, shareTimersWithVitest, titlesOf, workerState } from "./worker-state.js";

type Vitest = typeof import("vitest");

/** A run that is cut short never gives back its place in vitest's queues, which must not run out. */
const PLACES = 2 ** 30;

let isAttached = false;

export async function attach(): Promise<void> {
  if (isAttached) return;
  isAttached = true;
  const channel = openChannel()!;
  // A test's own `explore`, or a program that it starts, has no part in this.
  delete process.env[CHANNEL];
  const folder = channel.request.vitest!;
  const load = (file: string): Promise<unknown> => import(pathToFileURL(file).href);
  const vitest = (await load(join(folder, "dist/index.js"))) as Vitest;
  const runnerModule = (await load(
    createRequire(join(folder, "package.json")).resolve("@vitest/runner"),
  )) as RunnerModule;
  // vitest 4.1 moved the class.
  const Runner =
    vitest.TestRunner ??
    ((await load(join(folder, "dist/runners.js"))) as typeof import("vitest/runners")).VitestTestRunner;

  installGlobals();
  shareTimersWithVitest();
  const prototype = Runner.prototype as VitestRunner;
  const joined = new WeakSet<object>();
  // A project's own runner extends this class, so it is joined too.
  prototype.onBeforeRunFiles = function (files) {
    if (!joined.has(this)) new Joined(channel, vitest, runnerModule, this).start(files);
    joined.add(this);
  };
}

const testsIn = (task: RunnerTask): RunnerTestCase[] => (task.type === "test" ? [task] : task.tasks.flatMap(testsIn));

/** Two searches cannot share a process, so concurrent tests take turns. */
function makeSequential(task: RunnerTask): void {
  task.concurrent = false;
  if (task.type === "suite") task.tasks.forEach(makeSequential);
}

const hasFakeClock = (): boolean => [setTimeout, setImmediate, Date].some((each) => "clock" in each);

class Joined {
  readonly #names = new WeakMap<RunnerTask, string>();
  /** The tests of the present file that have run, and whether any has run more than once. */
  #earlier: string[] = [];
  #hasReruns = false;
  #usedFakeTimers = false;
  #sessionsBefore = 0;

  constructor(
    private readonly channel: Channel,
    private readonly vitest: Vitest,
    private readonly runnerModule: RunnerModule,
    private readonly runner: VitestRunner,
  ) {}

  start(files: RunnerTestFile[]): void {
    const { runner } = this;
    const { onBeforeRunSuite, onBeforeRunTask, onAfterTryTask, onAfterRunTask } = runner;
    runner.config.maxConcurrency = PLACES;
    this.#watchFakeTimers();
    const again = Object.assign(Object.create(runner) as VitestRunner, { onBeforeRunTask, onAfterTryTask });
    runner.onBeforeRunFiles = (later) => later.forEach((file) => this.#select(file));
    runner.onBeforeRunSuite = (suite: RunnerTestSuite) => {
      if ("filepath" in suite) [this.#earlier, this.#hasReruns] = [[], false];
      return onBeforeRunSuite?.call(runner, suite);
    };
    runner.onBeforeRunTask = (test) => {
      [this.#usedFakeTimers, this.#sessionsBefore] = [this.#isFaked(), sessionCount()];
      if (test.mode === "run")
        this.channel.tell({ kind: "working", name: this.#names.get(test)!, pid: process.pid, runs: 0 });
      return onBeforeRunTask?.call(runner, test);
    };
    runner.onAfterTryTask = (...args) => {
      this.#usedFakeTimers ||= this.#isFaked();
      return onAfterTryTask?.apply(runner, args);
    };
    runner.onAfterRunTask = async (test) => {
      await this.#take(test, again);
      await onAfterRunTask?.call(runner, test);
    };
    const { onAfterRunSuite } = runner;
    runner.onAfterRunSuite = (suite) => {
      this.#accountFor(suite);
      return onAfterRunSuite?.call(runner, suite);
    };
    runner.onBeforeRunFiles(files);
  }

  #isFaked(): boolean {
    return this.vitest.vi.isFakeTimers() || this.vitest.vi.getMockedSystemTime() !== null || hasFakeClock();
  }

  /** A test may install them and take them away again, all within its body. */
  #watchFakeTimers(): void {
    const { vi } = this.vitest;
    const VirtualDate = Date;
    for (const name of ["useFakeTimers", "setSystemTime", "useRealTimers"] as const) {
      const original = vi[name] as (...args: unknown[]) => typeof vi;
      vi[name] = (...args: unknown[]) => {
        const hadMockedDate = vi.getMockedSystemTime() !== null;
        const result = original.apply(vi, args);
        if (name !== "useRealTimers") this.#usedFakeTimers = true;
        // vitest puts back the `Date` that it saw as it loaded.
        else if (hadMockedDate) globalThis.Date = VirtualDate;
        return result;
      };
    }
  }

  /** Names a file's tests, and skips those that the job does not need. */
  #select(file: RunnerTestFile): void {
    const { root, job } = this.channel.request;
    const path = pathWithin(root, file.filepath);
    const seen = new Map<string, number>();
    makeSequential(file);
    const names = testsIn(file).map((test) => {
      const title = `${path} > ${titlesOf(test).join(" > ")}${file.projectName ? ` [${file.projectName}]` : ""}`;
      const nth = (seen.get(title) ?? 0) + 1;
      seen.set(title, nth);
      const name = nth > 1 ? `${title} (${nth})` : title;
      this.#names.set(test, name);
      const isWanted =
        job.kind === "replay"
          ? name === job.name || job.after.includes(name)
          : name.toLowerCase().includes(job.nameHolds?.toLowerCase() ?? "");
      if (!isWanted) test.mode = "skip";
      return name;
    });
    const skipIfEmpty = (task: RunnerTask): void => {
      if (task.type === "test") return;
      if (testsIn(task).every(({ mode }) => mode !== "run")) task.mode = "skip";
      task.tasks.forEach(skipIfEmpty);
    };
    const skipped = testsIn(file).filter(({ mode }) => mode !== "run");
    skipIfEmpty(file);
    this.channel.tell({ kind: "collected", file: path, names });
    for (const test of skipped)
      this.channel.tell({ kind: "left-out", name: this.#names.get(test)!, reason: "skipped" });
  }

  /** Tests that skipped themselves, or whose `beforeAll` failed, have not come to `#take`. */
  #accountFor(suite: RunnerTestSuite): void {
    const message = suite.result?.errors?.[0]?.message;
    for (const test of message === undefined ? suite.tasks : testsIn(suite)) {
      const name = this.#names.get(test);
      if (name === undefined || test.result?.state !== "skip") continue;
      const followsReruns = this.#hasReruns;
      if ("pending" in test.result) this.channel.tell({ kind: "left-out", name, reason: "skipped" });
      else if (message !== undefined)
        this.channel.tell({ kind: "left-out", name, reason: "red", message, followsReruns });
    }
  }

  async #take(test: RunnerTestCase, again: VitestRunner): Promise<void> {
    const { channel } = this;
    const { root, job } = channel.request;
    const name = this.#names.get(test)!;
    const earlier = [...this.#earlier];
    this.#earlier.push(name);
    if (job.kind === "replay" ? name !== job.name : job.only && !job.only.includes(name)) return;

    const line = { kind: "left-out", name } as const;
    const message = errorOf(test)?.message;
    const red = message === undefined ? undefined : { reason: "red" as const, message, followsReruns: this.#hasReruns };
    if (sessionCount() > this.#sessionsBefore) return channel.tell({ ...line, reason: "searches-itself" });
    if (test.fails) return channel.tell({ ...line, reason: "red", message: "it is marked as one that fails" });
    if (this.#usedFakeTimers) return channel.tell({ ...line, ...(red ?? { reason: "fake-timers" }) });

    this.#hasReruns = true;
    const { result, mode } = test;
    const vitest = this.#settings(test);
    const place = { runner: "vitest" as const, isCall: false, titles: titlesOf(test), delay: job.delay, vitest };
    const candidate: Candidate = {
      subject: { root, name, file: pathWithin(root, test.file.filepath), place },
      run: runAgain(this.runnerModule, again, test),
      clearMocks: () => void this.vitest.vi.clearAllMocks(),
      hasSkipped: () => test.result?.state === "skip",
      duration: result?.duration ?? 0,
      earlier,
      red,
    };
    await examine(channel, candidate);
    Object.assign(test, { result, mode });
  }

  #settings({ file }: RunnerTestCase): VitestSettings {
    const { root } = this.channel.request;
    const started = JSON.parse(this.#config.env[SETTINGS]!) as VitestSettings;
    const { globals, testTimeout } = this.#config;
    const environment = workerState()!.environment.name;
    return {
      root: pathWithin(root, started.root!) || undefined,
      config: started.config ? pathWithin(root, started.config) : undefined,
      mode: started.mode,
      project: file.projectName || undefined,
      globals,
      environment: ENVIRONMENTS.includes(environment) ? environment : undefined,
      testTimeout,
    };
  }

  get #config(): import("vitest").SerializedConfig {
    return this.runner.config as import("vitest").SerializedConfig;
  }
}
