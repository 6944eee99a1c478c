/**
 * vitest and jest keep books for a whole test: how many assertions it made, which snapshot comes next, and failures
 * that were noted and not thrown. Each run of a body needs its own, or the assertions of one would answer for another.
 */
import { types } from "node:util";

/** What `expect.getState()` gives in both. */
export interface ExpectState {
  assertionCalls: number;
  expectedAssertionsNumber: number | null;
  isExpectingAssertions: boolean;
  snapshotState?: { _updateSnapshot: string; _inlineSnapshots: unknown[]; _rawSnapshots?: unknown[] };
}

export interface Expectations {
  state(): ExpectState;
  /** Takes away the failures that were noted since it was made, as by `expect.soft`, and returns the first. */
  takeNoted(): unknown;
}

export const NO_ASSERTIONS = { assertionCalls: 0, expectedAssertionsNumber: null, isExpectingAssertions: false };
const SNAPSHOT_BOOKS = [
  "_counters",
  "_inlineSnapshots",
  "_inlineSnapshotStacks",
  "_rawSnapshots",
  "_updateSnapshot",
  "matched",
  "unmatched",
];

/** Returns a function that puts a field back as it is now. jest's maps are of another realm. */
function bookmark(owner: object, key: string): () => void {
  const value: unknown = Reflect.get(owner, key);
  if (Array.isArray(value)) {
    const items = [...value];
    return () => Reflect.set(owner, key, [...items]);
  }
  if (!types.isMap(value)) return () => Reflect.set(owner, key, value);
  const entries = [...value];
  return () => {
    value.clear();
    for (const entry of entries) value.set(...entry);
  };
}

function bookmarkAll({ state }: Expectations): () => void {
  const { assertionCalls, expectedAssertionsNumber, isExpectingAssertions, snapshotState = {} } = state();
  const marks = SNAPSHOT_BOOKS.filter((key) => key in snapshotState).map((key) => bookmark(snapshotState, key));
  return () => {
    Object.assign(state(), { assertionCalls, expectedAssertionsNumber, isExpectingAssertions });
    for (const rewind of marks) rewind();
  };
}

function miscount({ assertionCalls, expectedAssertionsNumber, isExpectingAssertions }: ExpectState): Error | undefined {
  if (expectedAssertionsNumber !== null && assertionCalls !== expectedAssertionsNumber)
    return new Error(`expect.assertions(${expectedAssertionsNumber}), but this run made ${assertionCalls}`);
  if (isExpectingAssertions && assertionCalls === 0) return new Error("expect.hasAssertions(), but this run made none");
  return undefined;
}

/** Gives each run of `body` the books as they are now. `close` leaves them as the first run did. */
export function withOwnBooks<T>(
  expectations: Expectations | undefined,
  body: (given: T) => unknown,
): { body: (given: T) => unknown; close(): void } {
  if (!expectations) return { body, close: () => undefined };
  const rewind = bookmarkAll(expectations);
  const snapshots = expectations.state().snapshotState;
  const unwritten = (): number => (snapshots?._inlineSnapshots.length ?? 0) + (snapshots?._rawSnapshots?.length ?? 0);
  const unwrittenBefore = unwritten();
  let first: { rewind(): void; isCounted: boolean; hasNewInline: boolean } | undefined;

  async function run(given: T): Promise<void> {
    rewind();
    // Later runs are held to a snapshot that the first one took. One that is still to be put in a file cannot be read.
    if (snapshots && first && !first.hasNewInline) snapshots._updateSnapshot = "none";
    let noted: unknown;
    try {
      await body(given);
    } finally {
      noted = expectations!.takeNoted();
      first ??= {
        rewind: bookmarkAll(expectations!),
        // If the count is not met yet, the rest of the test may meet it, and the runner will check.
        isCounted: !miscount(expectations!.state()),
        hasNewInline: unwritten() > unwrittenBefore,
      };
    }
    const error = noted ?? (first.isCounted ? miscount(expectations!.state()) : undefined);
    if (error) throw error;
  }
  return { body: run, close: () => first?.rewind() };
}
