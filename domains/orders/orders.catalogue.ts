// Each mutant takes back one repair, or gets it slightly wrong.
import { catalogue } from "inquest/mutate";
import { idempotencyKey, lockedFill, rowLock, serializable } from "./repaired.scenario.js";
import { CLAIMS } from "./trials.js";

const inShop = { file: "./src/repaired-shop.ts" };

export default catalogue({
  scenarios: [rowLock, serializable, lockedFill, idempotencyKey],
  mutants: [
    { ...inShop, name: "the stock is read with no lock", find: " FOR UPDATE", replace: "", killedBy: CLAIMS.stock },
    {
      ...inShop,
      name: "the stock's lock is shared with other buyers",
      find: " FOR UPDATE",
      replace: " FOR KEY SHARE",
      killedBy: CLAIMS.stock,
    },
    {
      ...inShop,
      name: "a snapshot is taken for enough",
      find: `"SERIALIZABLE"`,
      replace: `"REPEATABLE READ"`,
      killedBy: CLAIMS.credit,
    },
    {
      name: "a serialization failure is not tried again",
      file: "./src/transaction.ts",
      find: `"40001"`,
      replace: `"40P01"`,
      killedBy: CLAIMS.answers,
    },
    { ...inShop, name: "the cache is filled with no lock", find: " FOR SHARE", replace: "", killedBy: CLAIMS.price },
    {
      ...inShop,
      name: "a change of price leaves the cache alone",
      find: "await cache.del(",
      replace: "await cache.get(",
      killedBy: CLAIMS.price,
    },
    {
      ...inShop,
      name: "a known key is charged all the same",
      find: "if (rowCount === 0) return;",
      replace: "",
      killedBy: CLAIMS.charge,
    },
    {
      name: "the key is read from the wrong header",
      file: "./src/app.ts",
      find: `"idempotency-key"`,
      replace: `"x-idempotency-key"`,
      killedBy: CLAIMS.charge,
    },
  ],
});
