import { always, observations, scenario, type Scenario } from "inquest";
import { exclusive, type Increment, releasedEarly } from "./counters.js";

const NONE_LOST = "no increment is lost";

const increments = (name: string, using: Increment, expectFail?: string): Scenario =>
  scenario({
    name,
    setup(world) {
      let value = 0;
      const cell = world.control("cell", {
        read: async () => value,
        write: async (next: number) => void (value = next),
      });
      return { cell, increment: using(cell) };
    },
    actors: {
      first: ({ system }) => system.increment(),
      second: ({ system }) => system.increment(),
      third: ({ system }) => system.increment(),
    },
    inspect: async ({ system, observe }) => observe("count", await system.cell.read()),
    claims: { [NONE_LOST]: always(observations<number>("count"), ({ value }) => value === 3) },
    expectFail,
  });

export const correct = increments("async-mutex excludes", exclusive);
export const misuse = increments("async-mutex released before the write", releasedEarly, NONE_LOST);
