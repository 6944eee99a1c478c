import { createClient } from "redis";
import { redisUrl } from "../orders/servers/redis.js";
import { OPENING_STOCK, sales } from "./sale.js";

export default sales("node-redis", "redis.get", async (world) => {
  const redis = await createClient({ url: await redisUrl(world) }).connect();
  const count = async (): Promise<number> => Number(await redis.get("stock"));
  return {
    reset: () => redis.set("stock", OPENING_STOCK),
    browse: (page) => redis.get(`page:${page}`),
    count,
    naive: async () => redis.set("stock", (await count()) - 1),
    repaired: () => redis.multi().decr("stock").get("stock").exec(),
    close: () => redis.destroy(),
  };
});
