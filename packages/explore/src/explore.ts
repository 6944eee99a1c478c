/** The public `explore`. It loads the rest on its first call, so that a scenario that imports `inquest` pays nothing. */
import type { StrategyName, World } from "#runner";
// oxlint-disable-next-line import/default -- it does not read `export =`
import loadInMainRealm from "./main-realm.cjs";

type Body = (world: World) => unknown;

export interface ExploreOptions {
  /** Schedules to try: by default 200, or as many as fit the test's timeout. */
  runs?: number;
  /** By default `INQUEST_SEED`, and else random. */
  seed?: number;
  strategy?: StrategyName;
  shrink?: boolean;
  /** One piece of I/O in each run may take up to this many milliseconds, as on a busy machine. By default none is slow. */
  delay?: number;
  /** What the receipt calls it: by default the test's title. */
  name?: string;
  /** The folder for the receipt of a search that does not pass: by default `receipts/runs`. */
  out?: string;
}

/**
 * Runs a test's body under many schedules, in vitest, `node:test` or jest. If the body throws under one, this rejects
 * with that error, and adds the steps that led to it. Make whatever the body changes inside the body.
 */
export const explore = (body: Body, options?: ExploreOptions): Promise<void> => exploreIn(globalThis, body, options);

/** `realm` is the global object that the test sees. */
export async function exploreIn(realm: typeof globalThis, body: Body, options: ExploreOptions = {}): Promise<void> {
  const { exploreBody } = loadInMainRealm("./explore-body.js") as typeof import("./explore-body.js");
  return exploreBody(realm, body, options);
}
