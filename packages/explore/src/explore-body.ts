/** `explore(body)`: a search inside one test of any runner. */
import { relative, resolve } from "node:path";
import { BadInput, checkOptionNames, type Receipt, readReceipt } from "#evidence";
import { COMPLETES } from "#oracle";
import { findRoot, workerNumberInRunner } from "#project";
import { explainClaim, oneLine, shellWord } from "#report";
import { type Account, installGlobals, STRATEGY_NAMES, type World } from "#runner";
import { type Budget, openChannel, REPLAY } from "./channel.js";
import { callSite, type CurrentTest, currentTest } from "./current-test.js";
import { awaitDebugger, isDebugged } from "./debugger.js";
import type { ExploreOptions } from "./explore.js";
import { withOwnBooks } from "./expectations.js";
import { withSession } from "./in-process.js";
import { lendClock } from "./lend-clock.js";
import { seedFrom } from "./seed.js";
import { messageIn, now, type Outcome, TestSession } from "./test-session.js";
import { pathWithin, shareTimersWithVitest, workerState } from "./vitest/worker-state.js";
import { type Subject, writeTestReceipt } from "./write-receipt.js";

const DEFAULT_RUNS = 200;
const RUN_TIMEOUT_MS = 10_000;
/** Shares of what is left of the test's timeout: when the search stops, refining stops, and a run is cut short. */
const SHARES = { search: 0.5, refine: 0.7, all: 0.9 };
const RAISE = {
  vitest: 'test("…", { timeout: 60_000 }, …)',
  jest: 'test("…", …, 60_000)',
  node: 'test("…", { timeout: 60_000 }, …)',
};

function budgetOf(options: ExploreOptions): Budget {
  checkOptionNames("explore()", options, ["runs", "seed", "strategy", "shrink", "delay", "name", "out"]);
  const { runs = DEFAULT_RUNS, strategy = "mix", shrink, seed, delay = 0 } = options;
  if (!Number.isFinite(delay) || delay < 0) throw new BadInput("explore(): delay must be 0 ms or more");
  if (!Number.isSafeInteger(runs) || runs < 1)
    throw new BadInput("explore(): runs must be a whole number of 1 or more");
  if (!STRATEGY_NAMES.includes(strategy))
    throw new BadInput(`explore(): strategy must be one of ${STRATEGY_NAMES.join(", ")}`);
  return { seed: seedFrom(seed), strategy, runs, shrink };
}

const callsIn = new WeakMap<object, number>();

function subjectOf({ runner, file, titles, attempt }: CurrentTest, given: string | undefined): Subject {
  const root = findRoot(process.cwd());
  const nth = (callsIn.get(attempt) ?? 0) + 1;
  callsIn.set(attempt, nth);
  const title = titles.length > 0 ? titles.join(" > ") + (nth > 1 ? ` (${nth})` : "") : `line ${callSite()?.line}`;
  const path = pathWithin(root, file);
  const vitest = runner === "vitest" ? { project: workerState()!.config.name || undefined } : undefined;
  return { root, name: `${path} > ${given ?? title}`, file: path, place: { runner, isCall: true, titles, vitest } };
}

/** The test's own error with the story after its message, so that the runner still shows its diff and its line. */
function withStory(thrown: { error: unknown } | undefined, story: string): unknown {
  const error = thrown?.error as Partial<Error> | null | undefined;
  const { message, stack } = error ?? {};
  if (typeof message !== "string" || !Reflect.set(error!, "message", `${message}\n\n${story}`))
    return Object.assign(new Error(story, thrown && { cause: error }), { stack: `Error: ${story}` });
  if (typeof stack === "string") error!.stack = stack.replace(message, () => error!.message!);
  return error;
}

/** `hasError`: the story follows the test's own message, and need not repeat it. */
function storyOf(account: Account, hasError: boolean, footer: string[]): string {
  const claims = account.claims.map((claim) =>
    hasError ? { ...claim, message: "the test threw, under this schedule" } : claim,
  );
  return [explainClaim({ ...account, claims }, COMPLETES), ...[...account.notes, ...footer].map(oneLine)].join("\n");
}

export async function exploreBody(
  realm: typeof globalThis,
  body: (world: World) => unknown,
  options: ExploreOptions,
): Promise<void> {
  if (typeof body !== "function") throw new BadInput("explore() needs a function: explore(async () => { … })");
  const budget = budgetOf(options);
  const test = currentTest(realm);
  const subject = subjectOf(test, options.name);
  const from = callSite()?.file ?? test.file;
  const started = now();
  const left = isDebugged() ? Infinity : Math.max(test.timeout - test.elapsed, 1);
  const raise = `Raise the test's timeout of ${test.timeout} ms, as in ${RAISE[test.runner]}.`;
  const channel = openChannel();
  const job = channel?.request.job;
  const replayed = process.env[REPLAY] ? readReceipt(process.env[REPLAY]) : undefined;

  async function search(session: TestSession): Promise<Outcome> {
    const first = await session.plain(budget.seed);
    if (first.account.verdict !== "PASS" || replayed) return first;
    const second = await session.plain(budget.seed);
    if (second.account.verdict === "FAIL") {
      const story = `INCONCLUSIVE: the body passed once, and then failed in the same order: ${messageIn(second.account)}`;
      throw new Error(
        `${story}\nMake whatever it changes, mocks too, inside the body: hooks do not run between its runs.`,
      );
    }
    const time = Math.max(started + left * SHARES.search - now(), 0);
    const found = await session.search({ ...budget, time }, () => started + left * SHARES.refine);
    const { verdict, counts, notes } = found.account;
    if (verdict === "PASS" && counts.choices === 0)
      console.warn(
        `${oneLine(subject.name)}: explore() found nothing to reorder. Wrap in-memory fakes with world.control.`,
      );
    else if (verdict === "PASS" && counts.runs < (options.runs ?? 0) && !counts.exhausted)
      console.warn(`${oneLine(subject.name)}: explore() had time for ${counts.runs} of ${budget.runs} runs. ${raise}`);
    if (verdict === "FAIL" && (await session.plain(budget.seed)).account.verdict === "FAIL")
      notes.push("The body now fails in plain order too, so what its runs leave behind may be the cause.");
    return found;
  }

  async function replay(session: TestSession, receipt: Receipt): Promise<Outcome> {
    // The recorded run was not the first either, and a first run loads modules and opens connections.
    await session.plain(receipt.seed);
    awaitDebugger(job?.kind === "replay" ? job.debugPort : undefined);
    session.host.isDebugged = isDebugged();
    return session.replay(receipt);
  }

  const surroundings = {
    root: subject.root,
    worker: await workerNumberInRunner(subject.root),
    isDebugged: isDebugged(),
    importFresh(specifier: string): never {
      throw new BadInput(
        `${relative(".", from)}: world.import("${specifier}") is for scenarios: in a test, use the runner's resetModules()`,
      );
    },
  };
  const timeout = Math.min(RUN_TIMEOUT_MS, left * SHARES.all);
  const isReplayed = replayed?.name === subject.name;
  const books = withOwnBooks(test.expectations, body);
  const { outcome, thrown } = await withSession(
    surroundings,
    (host) => new TestSession(host, { name: subject.name, body: books.body, timeout, delay: options.delay }),
    async (session) => {
      installGlobals();
      shareTimersWithVitest();
      const giveBack = lendClock(realm);
      const made = await (isReplayed ? replay(session, replayed) : search(session)).finally(giveBack);
      return { outcome: made, thrown: session.thrown.get(made.account.runs[0]!) };
    },
  ).finally(books.close);

  const reports = isReplayed && channel !== undefined;
  if (outcome.account.verdict === "PASS" && !reports) return;
  const folder = reports ? channel.folder : resolve(subject.root, options.out ?? "receipts/runs");
  const origin = isReplayed ? replayed : budget;
  const { path, account } = writeTestReceipt(folder, subject, outcome.account, origin);
  if (reports)
    channel.tell({
      kind: "result",
      name: subject.name,
      receipt: path,
      searchMs: outcome.milliseconds,
      isFinal: true,
      earlier: [],
    });
  if (account.verdict === "PASS") return;
  const receipt = relative(".", path);
  throw withStory(
    thrown,
    storyOf(account, thrown !== undefined, [
      ...(account.claims[0]!.reason === "timeout" && timeout < RUN_TIMEOUT_MS ? [raise] : []),
      `Seed ${origin.seed}: set INQUEST_SEED to repeat this search.`,
      `Receipt: ${receipt}`,
      `Replay:  npx inquest replay ${shellWord(receipt)}`,
    ]),
  );
}
