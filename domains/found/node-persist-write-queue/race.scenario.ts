import { always, observations, scenario } from "inquest";
import { scratch } from "inquest/files";
import persist from "node-persist";

const CLAIM = "the last value that was set is stored";

export default scenario({
  name: "node-persist: two sets of one key",
  runs: 200,
  expectFail: CLAIM,
  async setup(world) {
    const storage = persist.create({ dir: scratch(world, "disk") });
    await storage.init();
    return { storage, count: 0 };
  },
  actors: {
    ann: ({ system, act }) => act("setItem", ++system.count, () => system.storage.setItem("count", system.count)),
    bob: ({ system, act }) => act("setItem", ++system.count, () => system.storage.setItem("count", system.count)),
  },
  inspect: async ({ system, observe }) => observe("stored", await system.storage.getItem("count")),
  claims: { [CLAIM]: always(observations("stored"), ({ value }) => value === 2) },
});
