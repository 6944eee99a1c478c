import { catalogue } from "inquest/mutate";
import { correct as mutex } from "./async-mutex.scenario.js";
import { correct as app } from "./express.scenario.js";
import { correct as cache } from "./lru-cache.scenario.js";
import { correct as limit } from "./p-limit.scenario.js";
import { correct as retry } from "./p-retry.scenario.js";

export default catalogue({
  scenarios: [mutex, limit, retry, cache, app],
  mutants: [
    {
      name: "each increment has a mutex of its own",
      file: "./counters.ts",
      find: "mutex.runExclusive(",
      replace: "new Mutex().runExclusive(",
      killedBy: "no increment is lost",
    },
    {
      name: "downloads start before the limiter sees them",
      file: "./downloads.ts",
      find: "pages.map((page) => limit(() => download(page)))",
      replace: "pages.map(download).map((started) => limit(() => started))",
      killedBy: "never more in flight than the cap",
    },
    {
      name: "the waits do not grow",
      file: "./payments.ts",
      find: "factor: 2",
      replace: "factor: 1",
      killedBy: "the waits are 1, 2 and 4 seconds",
    },
    {
      name: "a retry takes a new key",
      file: "./payments.ts",
      find: "gateway.charge(key)",
      replace: "gateway.charge(key + newKey())",
      killedBy: "the card is charged once",
    },
    {
      name: "the write is not awaited before the delete",
      file: "./profiles.ts",
      find: "await this.table.save(id, name);\n    this.cache",
      replace: "void this.table.save(id, name);\n    this.cache",
      killedBy: "the cache ends with the new name",
    },
    {
      name: "the booking is not awaited",
      file: "./bookings.ts",
      find: "await seats.takeIfFree",
      replace: "seats.takeIfFree",
      killedBy: "exactly one booking succeeds",
    },
  ],
});
