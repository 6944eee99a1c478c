import { createPool, type RowDataPacket } from "mysql2/promise";
import { OPENING_STOCK, sales, SCHEMA } from "./sale.js";
import { mysqlSocket } from "./servers/mysql.js";

export default sales("mysql2", "mysql.query", async (world) => {
  const pool = createPool({ socketPath: await mysqlSocket(world), user: "root", database: "sys" });
  await pool.query(SCHEMA);
  const count = async (): Promise<number> => (await pool.query<RowDataPacket[]>("SELECT n FROM stock"))[0][0]!["n"];
  return {
    reset: () => pool.execute("REPLACE INTO stock VALUES (0, ?)", [OPENING_STOCK]),
    browse: (id) => pool.execute("SELECT n FROM stock WHERE id = ?", [id]),
    count,
    naive: async () => pool.execute("UPDATE stock SET n = ?", [(await count()) - 1]),
    async repaired() {
      const db = await pool.getConnection();
      await db.beginTransaction();
      const [[row]] = await db.query<RowDataPacket[]>("SELECT n FROM stock FOR UPDATE");
      await db.execute("UPDATE stock SET n = ?", [row!["n"] - 1]);
      await db.commit();
      db.release();
    },
    close: () => pool.end(),
  };
});
