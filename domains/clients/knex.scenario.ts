import knex from "knex";
import { OPENING_STOCK, sales } from "./sale.js";
import { stockedPostgres } from "./servers/postgres.js";

export default sales("Knex", "postgres.query", async (world) => {
  const db = knex({ client: "pg", connection: await stockedPostgres(world) });
  const count = async (): Promise<number> => (await db("stock").first()).n;
  return {
    reset: () => db("stock").update({ n: OPENING_STOCK }),
    browse: async (id) => await db("stock").where({ id }),
    count,
    naive: async () => db("stock").update({ n: (await count()) - 1 }),
    repaired: () =>
      db.transaction(async (tx) => {
        const { n } = await tx("stock").forUpdate().first();
        await tx("stock").update({ n: n - 1 });
      }),
    close: () => db.destroy(),
  };
});
