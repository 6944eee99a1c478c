import { eq } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { integer, pgTable } from "drizzle-orm/pg-core";
import { OPENING_STOCK, sales } from "./sale.js";
import { stockedPostgres } from "./servers/postgres.js";

const stock = pgTable("stock", { id: integer().primaryKey(), n: integer().notNull() });

export default sales("Drizzle", "postgres.query", async (world) => {
  const db = drizzle(await stockedPostgres(world));
  const count = async (): Promise<number> => (await db.select().from(stock))[0]!.n;
  return {
    reset: () => db.update(stock).set({ n: OPENING_STOCK }),
    browse: async (id) => await db.select().from(stock).where(eq(stock.id, id)),
    count,
    naive: async () => db.update(stock).set({ n: (await count()) - 1 }),
    repaired: () =>
      db.transaction(async (tx) => {
        const [row] = await tx.select().from(stock).for("update");
        await tx.update(stock).set({ n: row!.n - 1 });
      }),
    close: () => db.$client.end(),
  };
});
