import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { always, calls, type Claims, observations, scenario, type Scenario, sometimes } from "inquest";
import type * as Queue from "./queue.js";
import type * as Worker from "./worker.js";

const ONCE = "the result is published once";
const PATIENCE_MS = 240_000;
const leases = calls<[], Queue.Lease>("queue.take").where(
  ({ outcome, output }) => outcome === "ok" && typeof output === "object",
);

interface Variant extends Pick<Scenario, "name" | "maxFaults" | "expectFail"> {
  finish: "checkThenFinish" | "finishWithToken";
  claims?: Claims;
  runs?: number;
}

const working = ({ finish, claims, ...rest }: Variant): Scenario =>
  scenario({
    ...rest,
    input: fc.record({ jobSeconds: fc.integer({ min: 1, max: 70 }) }),

    async setup(world) {
      const { queue } = await world.import<typeof Queue>("./queue.js");
      const worker = await world.import<typeof Worker>("./worker.js");
      await queue.add("invoice");
      world.patch("queue", queue, { faults: ["delay"], maxDelay: 90_000 });
      const perform = (): Promise<void> => sleep(world.input.jobSeconds * 1000);
      for (const name of ["east", "west"]) {
        world.background(name, ({ signal }) => worker.work(perform, worker[finish], signal));
      }
      return queue;
    },

    actors: { customer: () => sleep(PATIENCE_MS) },
    inspect: ({ system, observe }) => observe("published", system.published),
    claims: { [ONCE]: always(observations<string[]>("published"), ({ value }) => value.length === 1), ...claims },
  });

export const repaired = working({
  name: "a worker finishes with its lease's token",
  finish: "finishWithToken",
  claims: { "a lease runs out": sometimes(leases, ({ output }) => output.token === 2) },
});

export const undisturbed = working({
  name: "with no delay, the heartbeat keeps the lease",
  finish: "finishWithToken",
  maxFaults: 0,
  runs: 200,
  claims: { "no lease runs out": always(leases, ({ output }) => output.token !== 2) },
});

export const racy = working({
  name: "a worker checks its lease, then finishes",
  finish: "checkThenFinish",
  expectFail: ONCE,
});
