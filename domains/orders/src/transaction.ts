import { setTimeout as sleep } from "node:timers/promises";
import type { Pool, PoolClient } from "pg";

export type Isolation = "READ COMMITTED" | "REPEATABLE READ" | "SERIALIZABLE";

const SERIALIZATION_FAILURE = "40001";
const ATTEMPTS = 8;

/** Commits what `work` does, or rolls it back and rethrows. */
export async function transaction<T>(
  pool: Pool,
  isolation: Isolation,
  work: (db: PoolClient) => Promise<T>,
): Promise<T> {
  const db = await pool.connect();
  // A connection that may still be in a transaction must not go back to the pool with its locks.
  let isBroken = false;
  try {
    await db.query(`BEGIN ISOLATION LEVEL ${isolation}`);
    const result = await work(db);
    await db.query("COMMIT");
    return result;
  } catch (error) {
    await db.query("ROLLBACK").catch(() => (isBroken = true));
    throw error;
  } finally {
    db.release(isBroken);
  }
}

/** Tries again, after a growing pause, whenever PostgreSQL could not put a transaction in a serial order. */
export async function retrying<T>(attempt: () => Promise<T>): Promise<T> {
  for (let made = 1; ; made++) {
    try {
      return await attempt();
    } catch (error) {
      if ((error as { code?: string }).code !== SERIALIZATION_FAILURE || made === ATTEMPTS) throw error;
      await sleep(2 ** made);
    }
  }
}
