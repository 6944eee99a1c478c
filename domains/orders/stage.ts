/** A shop behind HTTP, on real servers that hold one product and one customer. */
import { type FaultName, presets, type World } from "inquest";
import { type Http, http } from "inquest/http";
import type { Pool } from "pg";
import { postgres } from "./servers/postgres.js";
import { redis } from "./servers/redis.js";
import { appOf, type Shop, type Stores } from "./src/app.js";
import { SCHEMA } from "./src/schema.js";

export const OPENING = { price: 20, stock: 5, balance: 100, creditLimit: 4 };

const RESET = `
  DELETE FROM products; DELETE FROM customers; DELETE FROM orders; DELETE FROM invoices; DELETE FROM charges;
  INSERT INTO products VALUES ('lamp', ${OPENING.price}, ${OPENING.stock});
  INSERT INTO customers VALUES ('acme', ${OPENING.balance}, ${OPENING.creditLimit});
`;

export interface Stage {
  api: Http;
  send(method: string, path: string, body: object, headers?: Record<string, string>): Promise<Response>;
  /** The one row of a query that goes around the service. */
  row(sql: string): Promise<Record<string, number>>;
}

export interface Staging {
  /** A control that no run reaches leaves a scenario in doubt, so the cache has one only where it is used. */
  usesCache?: boolean;
  faults?: { api?: FaultName[]; db?: FaultName[] };
}

export async function stage(world: World, shopOf: (stores: Stores) => Shop, staging: Staging = {}): Promise<Stage> {
  const { usesCache = false, faults = {} } = staging;
  const cache = await redis(world);
  const pool: Pool = await postgres(world, SCHEMA);
  await Promise.all([pool.query(RESET), cache.flushdb()]);
  const shop = shopOf({
    pool: world.control("db", pool, { ...presets.pg, faults: faults.db ?? [] }),
    cache: usesCache ? world.control("cache", cache, presets.ioredis) : cache,
  });
  const api = http(world, "api", appOf(shop), { faults: faults.api ?? [] });
  return {
    api,
    send: (method, path, body, headers) =>
      api.fetch(path, {
        method,
        headers: { "content-type": "application/json", ...headers },
        body: JSON.stringify(body),
      }),
    row: async (sql) => (await pool.query(sql)).rows[0],
  };
}
