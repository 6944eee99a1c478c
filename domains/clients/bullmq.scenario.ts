import { once } from "node:events";
import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { redisUrl } from "../orders/servers/redis.js";
import { OPENING_STOCK, sales } from "./sale.js";

export default sales("BullMQ", "redis.eval", async (world) => {
  const connection = new Redis(await redisUrl(world), { maxRetriesPerRequest: null });
  const queue = new Queue("sales", { connection });
  const count = async (): Promise<number> => Number(await connection.get("stock"));
  /** Each buyer adds a job, and runs a worker until that has done one. */
  async function sellBy(sell: () => Promise<unknown>): Promise<void> {
    await queue.add("sale", {});
    const worker: Worker = new Worker("sales", () => (void worker.pause(true), sell()), { connection });
    await once(worker, "completed");
    await worker.close();
  }
  return {
    reset: () => connection.multi().flushall().set("stock", OPENING_STOCK).exec(),
    browse: (page) => queue.getJob(`page-${page}`),
    count,
    naive: () => sellBy(async () => connection.set("stock", (await count()) - 1)),
    repaired: () => sellBy(() => connection.decr("stock")),
    close: () => queue.close().finally(() => connection.disconnect()),
  };
});
