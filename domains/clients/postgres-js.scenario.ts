import postgres from "postgres";
import { OPENING_STOCK, sales } from "./sale.js";
import { stockedPostgres } from "./servers/postgres.js";

export default sales("postgres.js", "postgres.query", async (world) => {
  const sql = postgres(await stockedPostgres(world));
  const count = async (): Promise<number> => (await sql`SELECT n FROM stock WHERE id = 0`)[0]!["n"];
  return {
    reset: () => sql`UPDATE stock SET n = ${OPENING_STOCK}`,
    browse: async (page) => await sql`SELECT n FROM stock WHERE id = ${page}`,
    count,
    naive: async () => sql`UPDATE stock SET n = ${(await count()) - 1}`,
    repaired: () =>
      sql.begin(async (tx) => {
        const [row] = await tx`SELECT n FROM stock FOR UPDATE`;
        await tx`UPDATE stock SET n = ${row!["n"] - 1}`;
      }),
    close: () => sql.end(),
  };
});
