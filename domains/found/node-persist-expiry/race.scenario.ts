import { setTimeout as sleep } from "node:timers/promises";
import { always, observations, scenario } from "inquest";
import { scratch } from "inquest/files";
import persist from "node-persist";

const CLAIM = "a value with no TTL stays";

export default scenario({
  name: "node-persist: a get of an expired key beside a set",
  runs: 200,
  expectFail: CLAIM,
  async setup(world) {
    const storage = persist.create({ dir: scratch(world, "disk") });
    await storage.init();
    await storage.setItem("page", "old", { ttl: 10 });
    await sleep(20);
    return storage;
  },
  actors: {
    // It may meet a half-written file and reject, which is another matter.
    reader: ({ system }) => system.getItem("page").catch(() => undefined),
    writer: ({ system }) => system.setItem("page", "new"),
  },
  inspect: async ({ system, observe }) => observe("stored", await system.getItem("page")),
  claims: { [CLAIM]: always(observations("stored"), ({ value }) => value === "new") },
});
