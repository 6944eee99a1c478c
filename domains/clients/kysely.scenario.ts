import { Kysely, PostgresDialect } from "kysely";
import { Pool } from "pg";
import { OPENING_STOCK, sales } from "./sale.js";
import { stockedPostgres } from "./servers/postgres.js";

export default sales("Kysely", "postgres.query", async (world) => {
  const pool = new Pool({ connectionString: await stockedPostgres(world) });
  const db = new Kysely<{ stock: { id: number; n: number } }>({ dialect: new PostgresDialect({ pool }) });
  const count = async (): Promise<number> => (await db.selectFrom("stock").select("n").executeTakeFirstOrThrow()).n;
  return {
    reset: () => db.updateTable("stock").set({ n: OPENING_STOCK }).execute(),
    browse: (id) => db.selectFrom("stock").select("n").where("id", "=", id).execute(),
    count,
    naive: async () =>
      db
        .updateTable("stock")
        .set({ n: (await count()) - 1 })
        .execute(),
    repaired: () =>
      db.transaction().execute(async (tx) => {
        const { n } = await tx.selectFrom("stock").select("n").forUpdate().executeTakeFirstOrThrow();
        await tx
          .updateTable("stock")
          .set({ n: n - 1 })
          .execute();
      }),
    close: () => db.destroy(),
  };
});
