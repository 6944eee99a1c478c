import { Pool } from "pg";
import { OPENING_STOCK, sales } from "./sale.js";
import { stockedPostgres } from "./servers/postgres.js";

export default sales("pg", "postgres.query", async (world) => {
  const pool = new Pool({ connectionString: await stockedPostgres(world) });
  const count = async (): Promise<number> => (await pool.query("SELECT n FROM stock WHERE id = 0")).rows[0].n;
  return {
    reset: () => pool.query("UPDATE stock SET n = $1", [OPENING_STOCK]),
    browse: (page) => pool.query("SELECT n FROM stock WHERE id = $1", [page]),
    count,
    naive: async () => pool.query("UPDATE stock SET n = $1", [(await count()) - 1]),
    async repaired() {
      const db = await pool.connect();
      await db.query("BEGIN");
      const { rows } = await db.query("SELECT n FROM stock FOR UPDATE");
      await db.query("UPDATE stock SET n = $1", [rows[0].n - 1]);
      await db.query("COMMIT");
      db.release();
    },
    close: () => pool.end(),
  };
});
