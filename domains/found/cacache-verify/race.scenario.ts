import cacache from "cacache";
import { never, observations, scenario } from "inquest";
import { scratch } from "inquest/files";

const CLAIM = "a value that was replaced does not come back";

export default scenario({
  name: "cacache: verify beside a put",
  runs: 200,
  expectFail: CLAIM,
  async setup(world) {
    const cache = scratch(world, "cache");
    await cacache.put(cache, "page", "old");
    return cache;
  },
  // Either may lose a temporary file to the other, and says so. A cache may also miss. Neither is held against it.
  actors: {
    writer: ({ system }) => cacache.put(system, "page", "new").catch(() => undefined),
    cleaner: ({ system }) => cacache.verify(system).catch(() => undefined),
  },
  async inspect({ system, results, observe }) {
    const entry = await cacache.get(system, "page").catch(() => undefined);
    if (results.writer) observe("after the put", entry?.data.toString());
  },
  claims: { [CLAIM]: never(observations("after the put"), ({ value }) => value === "old") },
});
