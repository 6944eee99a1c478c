import fc from "fast-check";
import { always, observations, scenario, type Scenario, sometimes } from "inquest";
import { type DownloadAll, limitPerBatch, sharedLimit } from "./downloads.js";

const WITHIN_CAP = "never more in flight than the cap";
const load = observations<{ inFlight: number; cap: number }>("load");

const batches = (name: string, using: DownloadAll, expectFail?: string): Scenario =>
  scenario({
    name,
    input: fc.record({
      cap: fc.integer({ min: 1, max: 3 }),
      pages: fc.array(fc.nat(9), { minLength: 1, maxLength: 5 }),
    }),
    setup(world) {
      const { cap } = world.input;
      const get = world.control("get", async (_page: number) => undefined);
      let inFlight = 0;
      return using(async (page) => {
        world.observe("load", { inFlight: ++inFlight, cap });
        await get(page);
        inFlight--;
      }, cap);
    },
    actors: {
      crawler: ({ system, input }) => system(input.pages),
      preview: ({ system, input }) => system(input.pages),
    },
    claims: {
      [WITHIN_CAP]: always(load, ({ value }) => value.inFlight <= value.cap),
      "the cap is reached": sometimes(load, ({ value }) => value.inFlight === value.cap),
    },
    expectFail,
  });

export const correct = batches("p-limit keeps its cap", sharedLimit);
export const misuse = batches("p-limit made for each batch", limitPerBatch, WITHIN_CAP);
