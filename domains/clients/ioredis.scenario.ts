import { Redis } from "ioredis";
import { redisUrl } from "../orders/servers/redis.js";
import { OPENING_STOCK, sales } from "./sale.js";

export default sales("ioredis", "redis.get", async (world) => {
  const redis = new Redis(await redisUrl(world));
  const count = async (): Promise<number> => Number(await redis.get("stock"));
  return {
    reset: () => redis.set("stock", OPENING_STOCK),
    browse: (page) => redis.get(`page:${page}`),
    count,
    naive: async () => redis.set("stock", (await count()) - 1),
    repaired: () => redis.eval("return redis.call('set', KEYS[1], redis.call('get', KEYS[1]) - 1)", 1, "stock"),
    close: () => redis.disconnect(),
  };
});
