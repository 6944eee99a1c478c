/** A shop behind HTTP, on real servers that hold one product and one customer. */
import type { FaultName, World } from "inquest";
import { type Http, http } from "inquest/http";
import { appOf, type Shop, type Stores } from "./src/app.js";
import { postgres, redis } from "./stores.js";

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

export async function stage(world: World, shopOf: (stores: Stores) => Shop, faults: FaultName[] = []): Promise<Stage> {
  const [cache, pool] = [await redis(world), await postgres(world)];
  await Promise.all([pool.query(RESET), cache.flushdb()]);
  const api = http(world, "api", appOf(shopOf({ pool, cache })), { faults });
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
