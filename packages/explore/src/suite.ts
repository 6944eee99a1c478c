/** `inquest explore`: searches each test of a vitest suite, and confirms each failure in a new process. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { BadInput, checkFolder, type ReceiptContent, readReceipt, type Result } from "#evidence";
import { COMPLETES, conclude } from "#oracle";
import { headerOf, keep, type Project, randomSeed, type SearchOptions } from "#project";
import { addLoss, countsOf, ENDLESS, newFindings } from "#runner";
import type { Budget, Line } from "./channel.js";
import { launch, vitestWith } from "./launch.js";
import type { LeftOut } from "./left-out.js";
import { tryReplay } from "./replay.js";
import { placeOf } from "./test-receipt.js";
import { messageIn } from "./test-session.js";
import { pathWithin } from "./vitest/worker-state.js";

export interface SuiteSearchOptions extends Pick<
  SearchOptions,
  "seed" | "runs" | "time" | "strategy" | "shrink" | "jobs" | "shard" | "onProgress"
> {
  out: string;
  /** Only the tests whose names hold this. */
  name?: string | undefined;
  /** One piece of I/O in each run may take up to this many milliseconds. */
  delay?: number | undefined;
}

/** What a test gets if neither is given: whichever ends first. */
const DEFAULT_BUDGET = { runs: 100, time: 3000 };

/** vitest's flags that we set ourselves, and what to do without them. */
const TAKEN_FLAGS: [RegExp, string][] = [
  [/^--max-?workers(?:=|$)/i, "use --jobs"],
  [/^--bail(?:=|$)/, "every test is searched, whatever the others do"],
];

/** What is known of one test. A later state replaces an earlier one. */
type State =
  | { kind: "collected" }
  | { kind: "searching" }
  | (Line & { kind: "left-out" })
  | { kind: "result"; result: Result; earlier: string[] };

class SuiteSearch {
  readonly tests = new Map<string, State>();
  /** The file of each test, within the project. */
  readonly #files = new Map<string, string>();
  readonly #budget: Budget;
  readonly #fileCounts = { started: 0, of: 0 };
  readonly #results = { searched: 0, failed: 0 };

  constructor(
    private readonly project: Project,
    private readonly args: readonly string[],
    private readonly options: SuiteSearchOptions,
  ) {
    const { seed = randomSeed(), strategy = "mix", shrink, runs, time } = options;
    const extent = runs === undefined && time === undefined ? DEFAULT_BUDGET : { runs: runs ?? ENDLESS, time };
    this.#budget = { seed, strategy, shrink, ...extent };
  }

  /** Runs the suite, and searches all its tests or only these. */
  async pass(only?: string[]): Promise<void> {
    const { project, options } = this;
    const { jobs = 1, shard, name: nameHolds, delay } = options;
    const flags = [`--maxWorkers=${jobs}`, ...(shard && !only ? [`--shard=${shard.join("/")}`] : [])];
    const files = only && [...new Set(only.map((name) => join(project.root, this.#files.get(name)!)))];
    const how = vitestWith(project.root, [...this.args, ...flags], true);
    const wanted = only && new Set(only);
    let hasStarted = false;
    const lastWords = await launch(
      project,
      how,
      { kind: "search", budget: this.#budget, nameHolds, only, files, delay },
      (line) => {
        hasStarted = true;
        if (!wanted || ("name" in line && wanted.has(line.name))) this.#hear(line);
      },
    );
    if (!hasStarted && !project.interrupted) throw new BadInput(`vitest did not start its tests: ${lastWords}`);
  }

  #hear(line: Line): void {
    const { tests } = this;
    if (line.kind === "started") this.#fileCounts.of = line.files;
    else if (line.kind === "collected") {
      this.#fileCounts.started++;
      for (const name of line.names) {
        tests.set(name, { kind: "collected" });
        this.#files.set(name, line.file);
      }
    } else if (line.kind === "ended") this.#ended(pathWithin(this.project.root, line.file), line.message);
    else if (line.kind === "left-out") tests.set(line.name, line);
    else if (line.kind === "result") this.#found(line);
    else {
      if (line.limit && tests.get(line.name)?.kind !== "result") tests.set(line.name, { kind: "searching" });
      const { started, of } = this.#fileCounts;
      const { searched, failed } = this.#results;
      this.options.onProgress?.(
        `file ${started} of ${of}, ${searched} searched, ${failed} failed, run ${line.runs}: ${line.name}`,
      );
    }
  }

  /** A file that gave no tests is counted as one. */
  #ended(file: string, message: string | undefined): void {
    this.#withTests ??= new Set(this.#files.values());
    if (!this.#withTests.has(file))
      this.tests.set(file, {
        kind: "left-out",
        name: file,
        reason: "not-run",
        message: message ?? "it did not run in Node",
      });
  }

  #withTests: Set<string> | undefined;

  #found({ name, receipt, searchMs, earlier, isFinal }: Line & { kind: "result" }): void {
    const { digest: _digest, ...content } = readReceipt(receipt);
    this.#keep(name, content, searchMs, earlier);
    if (!isFinal) return;
    this.#results.searched++;
    if (content.verdict === "FAIL") this.#results.failed++;
  }

  #keep(name: string, content: ReceiptContent, searchMs: number, earlier: string[]): void {
    const result = keep(this.project, this.options.out, { content, searchMs, sourceChanged: false });
    this.#replace(name, { kind: "result", result, earlier });
  }

  #replace(name: string, state: State): void {
    const before = this.tests.get(name);
    this.tests.set(name, state);
    if (before?.kind === "result" && !(state.kind === "result" && state.result.path === before.result.path))
      rmSync(before.result.path, { force: true });
  }

  /** A search that began and never reported is no evidence, and must not be passed over. */
  noteLosses(): void {
    const { project } = this;
    const { seed } = this.#budget;
    for (const [name, { kind }] of this.tests) {
      if (kind !== "searching") continue;
      const findings = newFindings([COMPLETES], "virtual");
      const origin = { seed, index: 0, shrinks: [] };
      if (project.interrupted) addLoss(findings, origin, "interrupted", "the search was interrupted");
      else addLoss(findings, origin, "gap", "vitest's worker died, or never yielded and was ended");
      const file = this.#files.get(name)!;
      const settings = { test: { runner: "vitest", isCall: false, titles: [] } };
      const header = headerOf(project.root, { name, file, modules: [file], settings }, seed, []);
      this.#keep(name, { ...header, ...conclude(findings.tally), counts: countsOf(findings), notes: [] }, 0, []);
    }
  }

  /**
   * A failure that comes of what earlier runs left in the process does not return in a new one. So a failure counts
   * only if, in a new process, the test passes in plain order and then fails under the recorded schedule.
   */
  async confirm(name: string, { result, earlier }: State & { kind: "result" }): Promise<void> {
    const { project } = this;
    const { path, receipt, searchMs } = result;
    this.options.onProgress?.(`confirming in a new process: ${name}`);
    let place = placeOf(path, receipt);
    let again = await tryReplay(project, path, receipt, true, place);
    const hasFailed = (): boolean => "content" in again && again.content.verdict === "FAIL";
    if (!hasFailed() && earlier.length > 0 && !project.interrupted)
      again = await tryReplay(project, path, receipt, true, (place = { ...place, after: earlier }));
    const { digest: _digest, ...content } = receipt;
    if (project.interrupted && !hasFailed())
      return this.#keep(
        name,
        { ...content, notes: [...content.notes, "It was not confirmed in a new process."] },
        searchMs,
        earlier,
      );
    if (!hasFailed())
      return this.#replace(name, { kind: "left-out", name, reason: "unconfirmed", message: messageIn(receipt) });
    if (place.after) this.#keep(name, { ...content, settings: { test: place } }, searchMs, earlier);
  }
}

/** Searches the tests that vitest would run with these arguments. */
export async function exploreSuite(
  project: Project,
  args: readonly string[],
  options: SuiteSearchOptions,
): Promise<{ results: Result[]; leftOut: LeftOut[] }> {
  checkFolder(options.out);
  for (const [flag, remedy] of TAKEN_FLAGS) {
    const given = args.find((arg) => flag.test(arg));
    if (given) throw new BadInput(`${given} cannot be passed on to vitest: ${remedy}`);
  }
  const search = new SuiteSearch(project, args, options);
  const { tests } = search;
  await search.pass();
  search.noteLosses();
  // These get a second chance in new processes, where the tests before them run only once.
  const disturbed = [...tests].flatMap(([name, state]) =>
    state.kind === "left-out" && state.followsReruns ? name : [],
  );
  if (disturbed.length > 0 && !project.interrupted) await search.pass(disturbed);
  search.noteLosses();
  for (const [name, state] of tests)
    if (state.kind === "result" && state.result.receipt.verdict === "FAIL") await search.confirm(name, state);

  const results = [...tests.values()].flatMap((state) => (state.kind === "result" ? state.result : []));
  const leftOut = [...tests].flatMap(([name, state]): LeftOut | [] => {
    if (state.kind === "result") return [];
    return state.kind === "left-out"
      ? { name, reason: state.reason, message: state.message }
      : { name, reason: "not-run" };
  });
  return { results, leftOut };
}
