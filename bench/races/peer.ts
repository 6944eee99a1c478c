/** The races under `fc.scheduler()`, with the same two scheduling points in each call. */
import fc from "fast-check";
import type { Race, Stage } from "./race.js";

type Method = (...args: unknown[]) => Promise<unknown>;

/** `lost` is the number of the lossy call whose reply is lost. */
function stageOf(scheduler: fc.Scheduler, lost: number): Stage {
  const point = (): Promise<void> => scheduler.schedule(Promise.resolve());
  let lossyCalls = 0;
  return {
    sleep: point,
    control: (_name, target, lossy) =>
      new Proxy(target, {
        get(_target, key) {
          const method: unknown = Reflect.get(target, key);
          if (typeof method !== "function") return method;
          return async (...args: unknown[]) => {
            await point();
            const result = await (method as Method).apply(target, args);
            await point();
            if (lossy && lossyCalls++ === lost) throw new Error("the reply was lost");
            return result;
          };
        },
      }),
  };
}

/** How many lossy calls a run makes with no fault, so that fast-check wastes no run on a fault that never strikes. */
async function countLossyCalls({ build }: Race, repaired: boolean): Promise<number> {
  let calls = 0;
  const control: Stage["control"] = (_name, target, lossy) =>
    new Proxy(target, {
      get(_target, key) {
        const value: unknown = Reflect.get(target, key);
        if (lossy && typeof value === "function") calls++;
        return value;
      },
    });
  const { actors } = build({ control, sleep: async () => undefined }, repaired);
  await Promise.all(Object.values(actors).map((actor) => actor()));
  return calls;
}

export interface PeerResult {
  failed: boolean;
  /** Up to and including the first failure. */
  runs: number;
  searchMs: number;
}

export async function searchWithPeer(race: Race, repaired: boolean, seed: number, runs: number): Promise<PeerResult> {
  async function holds(scheduler: fc.Scheduler, lost = -1): Promise<boolean> {
    const cast = race.build(stageOf(scheduler, lost), repaired);
    await scheduler.waitFor(Promise.all(Object.values(cast.actors).map((actor) => actor())));
    return cast.holds();
  }
  const lossyCalls = await countLossyCalls(race, repaired);
  const options = { seed, numRuns: runs, endOnFailure: true };
  const started = performance.now();
  const { failed, numRuns } = await (lossyCalls === 0
    ? fc.check(
        fc.asyncProperty(fc.scheduler(), (scheduler) => holds(scheduler)),
        options,
      )
    : fc.check(
        fc.asyncProperty(fc.scheduler(), fc.nat(lossyCalls), (scheduler, lost) => holds(scheduler, lost)),
        options,
      ));
  return { failed, runs: numRuns, searchMs: performance.now() - started };
}
