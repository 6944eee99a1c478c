import type { World } from "inquest";
import { Client } from "pg";
import { postgresUrl } from "../../orders/servers/postgres.js";
import { OPENING_STOCK, SCHEMA } from "../sale.js";

/** The URL of this worker's PostgreSQL, which holds the table `stock` with its row 0. */
export const stockedPostgres = (world: World): Promise<string> =>
  world.once("stocked postgres", async () => {
    const url = await postgresUrl(world);
    const client = new Client(url);
    await client.connect();
    await client.query(`${SCHEMA}; INSERT INTO stock VALUES (0, ${OPENING_STOCK})`);
    await client.end();
    return url;
  });
