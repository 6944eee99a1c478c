import { DataTypes, type Model, Sequelize } from "sequelize";
import { OPENING_STOCK, sales } from "./sale.js";
import { stockedPostgres } from "./servers/postgres.js";

export default sales("Sequelize", "postgres.query", async (world) => {
  const db = new Sequelize(await stockedPostgres(world), { logging: false });
  const Stock = db.define<Model & { n: number }>(
    "stock",
    { n: DataTypes.INTEGER },
    { tableName: "stock", timestamps: false },
  );
  const count = async (): Promise<number> => (await Stock.findByPk(0))!.n;
  return {
    reset: () => Stock.update({ n: OPENING_STOCK }, { where: {} }),
    browse: (id) => Stock.findByPk(id),
    count,
    naive: async () => Stock.update({ n: (await count()) - 1 }, { where: {} }),
    repaired: () =>
      db.transaction(async (transaction) => {
        const row = (await Stock.findByPk(0, { transaction, lock: true }))!;
        await row.update({ n: row.n - 1 }, { transaction });
      }),
    close: () => db.close(),
  };
});
