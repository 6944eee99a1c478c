/** Plain clients of one worker's servers, which all its runs share. */
import type { World } from "inquest";
import { Redis } from "ioredis";
import { Pool } from "pg";
import { postgresUrl } from "./servers/postgres.js";
import { redisUrl } from "./servers/redis.js";
import { SCHEMA } from "./src/schema.js";

const ignore = (): void => undefined;

async function openPool(world: World): Promise<Pool> {
  const pool = new Pool({ connectionString: await postgresUrl(world), ssl: false, idleTimeoutMillis: 0 });
  // A broken connection fails its query, and the pool drops it. With no listener, it would end the process too.
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  await pool.query(SCHEMA);
  return pool;
}

export const postgres = (world: World): Promise<Pool> =>
  world.once(
    "pool",
    () => openPool(world),
    (pool) => pool.end(),
  );

export const redis = (world: World): Promise<Redis> =>
  world.once(
    "cache",
    async () => new Redis(await redisUrl(world)),
    (client) => client.disconnect(),
  );
