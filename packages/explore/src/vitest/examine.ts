/** Decides whether a test that has just run can be searched, and then searches or replays it. */
import { BadInput, readReceipt } from "#evidence";
import { workerNumberInRunner } from "#project";
import type { Account } from "#runner";
import type { Budget, Channel, Job } from "../channel.js";
import { awaitDebugger, isDebugged } from "../debugger.js";
import { withSession } from "../in-process.js";
import type { LeftOut } from "../left-out.js";
import { messageIn, now, type Outcome, TestSession } from "../test-session.js";
import { type Subject, writeTestReceipt } from "../write-receipt.js";

export interface Candidate {
  subject: Subject;
  /** Runs it once, with its hooks. */
  run(): Promise<void>;
  /** Makes every mock forget its calls. */
  clearMocks(): void;
  /** Whether it skipped itself in its last run. */
  hasSkipped(): boolean;
  /** Milliseconds that its plain run took. */
  duration: number;
  /** The tests of its file that ran before it. */
  earlier: string[];
  /** If that run failed. The test may be flaky, so it is still examined, but it can no longer pass. */
  red: Obstacle | undefined;
}

/** A run under the scheduler may take this long, or this many times as long as the plain one. */
const RUN_TIMEOUT = { least: 10_000, times: 10 };
/** A worker is stuck once it has been silent for this many of those: it cannot even time its run out. */
const SILENT_TIMEOUTS = 3;
const REFINING_MS = 10_000;
const PROGRESS_MS = 200;

type Obstacle = Pick<LeftOut, "reason" | "message"> & { followsReruns?: boolean };

/** Why the test cannot be searched, if it cannot. `first` is its first run under the scheduler. */
async function obstacleTo(
  session: TestSession,
  { run, red }: Pick<Candidate, "run" | "red">,
  first: Account,
  { seed }: Budget,
): Promise<Obstacle | undefined> {
  const isFixed = ({ verdict, counts }: Account): boolean => verdict === "PASS" && counts.choices === 0;
  if (isFixed(first)) return red ?? { reason: "nothing-to-reorder" };
  // One run may leave behind what fails the next, so two must pass. The first may have failed by a mock's old calls.
  for (let passed = Number(first.verdict === "PASS"); passed < 2; passed++) {
    const { account } = await session.plain(seed);
    if (isFixed(account)) return red ?? { reason: "nothing-to-reorder" };
    if (account.verdict === "PASS") continue;
    if (red) return red;
    const passesAgain = await run().then(
      () => true,
      () => false,
    );
    return { reason: passesAgain ? "differs-under-scheduler" : "not-repeatable", message: messageIn(account) };
  }
  return undefined;
}

export async function examine({ request, folder, tell }: Channel, candidate: Candidate): Promise<void> {
  const { subject, duration, earlier, red } = candidate;
  const { name } = subject;
  // The calls that a mock had in one run must not answer for the next. But later tests may look at those of a
  // `beforeAll`, so they are kept until this one is known to need more runs.
  let keepsCalls = request.job.kind === "search";
  const run = (): Promise<void> => {
    if (!keepsCalls) candidate.clearMocks();
    return candidate.run();
  };
  const timeout = Math.max(RUN_TIMEOUT.least, RUN_TIMEOUT.times * duration);
  const working = (runs: number): void =>
    tell({
      kind: "working",
      name,
      pid: process.pid,
      runs,
      limit: isDebugged() ? undefined : SILENT_TIMEOUTS * timeout,
    });

  function report({ account, milliseconds }: Outcome, origin: { seed: number }, isFinal = true): void {
    const { path } = writeTestReceipt(folder, subject, account, origin);
    tell({ kind: "result", name, receipt: path, searchMs: milliseconds, isFinal, earlier });
  }

  async function search(session: TestSession, budget: Budget): Promise<void> {
    const { account: first } = await session.plain(budget.seed);
    keepsCalls = false;
    const obstacle = await obstacleTo(session, { run, red }, first, budget);
    if (obstacle) return tell({ kind: "left-out", name, ...obstacle });
    if (candidate.hasSkipped()) return tell({ kind: "left-out", name, reason: "skipped" });
    const found = await session.search(
      budget,
      () => now() + REFINING_MS,
      (account) => report({ account, milliseconds: 0 }, budget, false),
    );
    if (red && found.account.verdict !== "FAIL") tell({ kind: "left-out", name, ...red });
    else report(found, budget);
  }

  async function replay(session: TestSession, job: Job & { kind: "replay" }): Promise<void> {
    const receipt = readReceipt(job.receipt);
    // The recorded run was not the first under the scheduler either.
    const { account } = await session.plain(receipt.seed);
    if (job.needsGreen && account.verdict !== "PASS")
      return tell({ kind: "left-out", name, reason: "red", message: messageIn(account) });
    if (job.debugPort !== undefined) tell({ kind: "working", name, pid: process.pid, runs: 0 });
    awaitDebugger(job.debugPort);
    session.host.isDebugged = isDebugged();
    const replayed = await session.replay(receipt);
    // A failure that took more runs to return may come of their number, and then plain order fails too.
    if (
      job.needsGreen &&
      replayed.account.counts.runs > 1 &&
      (await session.plain(receipt.seed)).account.verdict !== "PASS"
    )
      return tell({ kind: "left-out", name, reason: "not-repeatable" });
    report(replayed, receipt);
  }

  const surroundings = {
    root: request.root,
    worker: await workerNumberInRunner(request.root),
    importFresh(): never {
      throw new BadInput("a test has no world to import with");
    },
  };
  await withSession(
    surroundings,
    (host) => new TestSession(host, { name, body: run, timeout, delay: subject.place.delay }),
    (session) => {
      let told = -Infinity;
      session.onRun = (runs) => {
        if (now() - told < PROGRESS_MS) return;
        told = now();
        working(runs);
      };
      const { job } = request;
      return job.kind === "search" ? search(session, job.budget) : replay(session, job);
    },
  );
}
