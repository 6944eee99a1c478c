/** Asks the test runner which test is running. None has a public way that works without importing it. */
import { executionAsyncResource } from "node:async_hooks";
import type { RunnerTestCase } from "vitest";
import { userFrame } from "#runner";
import type { Expectations, ExpectState } from "./expectations.js";
import type { TestPlace } from "./test-receipt.js";
import { expectStateOf, titlesOf, workerState } from "./vitest/worker-state.js";

export interface CurrentTest extends Pick<TestPlace, "runner" | "titles"> {
  /** An absolute path. */
  file: string;
  /** Milliseconds from its start, or `Infinity`. */
  timeout: number;
  /** Milliseconds that it has taken so far, as far as the runner says. */
  elapsed: number;
  /** The same object for each call of `explore` in one try of one test. */
  attempt: object;
  /** None for a concurrent test, which shares them with others. */
  expectations?: Expectations | undefined;
}

interface JestBlock {
  name: string;
  parent?: JestBlock;
}

interface JestState {
  testTimeout: number;
  currentlyRunningTest?: JestBlock & { timeout?: number; startedAt?: number; concurrent?: boolean };
}

interface JestMatchers {
  state: ExpectState & {
    testPath: string;
    suppressedErrors: unknown[];
    currentConcurrentTestName?(): string | undefined;
  };
}

interface NodeTest {
  name: string;
  parent: NodeTest | null;
  timeout: number | null;
}

/** Taken now, since a test may mock it. */
const wallClock = Date.now;

function vitestExpectations(test: RunnerTestCase): Expectations {
  const result = test.result!;
  const [state, known] = [result.state, result.errors?.length ?? 0];
  return {
    state: () => expectStateOf(test),
    takeNoted() {
      const [noted] = result.errors?.splice(known) ?? [];
      if (noted) result.state = state;
      return noted && Object.assign(new Error(), noted);
    },
  };
}

function jestExpectations({ state }: JestMatchers): Expectations {
  const known = state.suppressedErrors.length;
  return { state: () => state, takeNoted: () => state.suppressedErrors.splice(known)[0] };
}

function inVitest(): CurrentTest | undefined {
  const test = workerState()?.current;
  if (test?.type !== "test") return undefined;
  const { file, timeout, result } = test;
  const elapsed = result?.retryCount || result?.repeatCount ? 0 : wallClock() - (result?.startTime ?? wallClock());
  // With concurrent tests vitest knows only the one that started last.
  const titles = test.concurrent ? [] : titlesOf(test);
  const attempt = titles.length > 0 && !result?.retryCount && !result?.repeatCount ? test : {};
  const expectations = test.concurrent || !result ? undefined : vitestExpectations(test);
  return {
    runner: "vitest",
    file: file.filepath,
    titles,
    timeout: timeout || Infinity,
    elapsed,
    attempt,
    expectations,
  };
}

function inJest(realm: typeof globalThis): CurrentTest | undefined {
  const valueOf = (description: string): unknown => {
    const key = Object.getOwnPropertySymbols(realm).find((symbol) => symbol.description === description);
    return key && Reflect.get(realm, key);
  };
  const state = valueOf("JEST_STATE_SYMBOL") as JestState | undefined;
  const matchers = valueOf("$$jest-matchers-object") as JestMatchers | undefined;
  if (!state || !matchers) return undefined;
  const test = state.currentlyRunningTest;
  const titles = (block?: JestBlock): string[] => (block?.parent ? [...titles(block.parent), block.name] : []);
  // To a concurrent test, `test` may be any other.
  const name = matchers.state.currentConcurrentTestName?.();
  const alone = test?.concurrent || (name !== undefined && name !== titles(test).join(" ")) ? undefined : test;
  return {
    runner: "jest",
    file: matchers.state.testPath,
    titles: alone ? titles(alone) : [name ?? []].flat(),
    timeout: test?.timeout || state.testTimeout,
    elapsed: wallClock() - (test?.startedAt ?? wallClock()),
    attempt: alone ?? {},
    expectations: alone && jestExpectations(matchers),
  };
}

/** A test of `node:test` is the async resource that its function starts in. After an `await` it is out of reach. */
function inNode(): CurrentTest {
  const resource = executionAsyncResource();
  const test = "subtests" in resource ? (resource as unknown as NodeTest) : undefined;
  const titles = (each?: NodeTest): string[] => (each?.parent ? [...titles(each.parent), each.name] : []);
  return {
    runner: workerState() ? "vitest" : "node",
    file: workerState()?.filepath ?? process.argv[1] ?? ".",
    titles: titles(test),
    timeout: test?.timeout ?? Infinity,
    elapsed: 0,
    attempt: test ?? {},
  };
}

/** Call it before the first `await`. `realm` is the test's global object. */
export const currentTest = (realm: typeof globalThis): CurrentTest => inVitest() ?? inJest(realm) ?? inNode();

/** The place in the user's code that called us. */
export const callSite = (): ReturnType<typeof userFrame> => userFrame(String(new Error().stack));
