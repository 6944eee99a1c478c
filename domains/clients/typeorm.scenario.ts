import { DataSource, EntitySchema } from "typeorm";
import { OPENING_STOCK, sales } from "./sale.js";
import { stockedPostgres } from "./servers/postgres.js";

const Stock = new EntitySchema<{ id: number; n: number }>({
  name: "stock",
  columns: { id: { type: "int", primary: true }, n: { type: "int" } },
});

export default sales("TypeORM", "postgres.query", async (world) => {
  const db = await new DataSource({
    type: "postgres",
    url: await stockedPostgres(world),
    entities: [Stock],
  }).initialize();
  const stock = db.getRepository(Stock);
  const count = async (): Promise<number> => (await stock.findOneByOrFail({ id: 0 })).n;
  return {
    reset: () => stock.update({ id: 0 }, { n: OPENING_STOCK }),
    browse: (id) => stock.findOneBy({ id }),
    count,
    naive: async () => stock.update({ id: 0 }, { n: (await count()) - 1 }),
    repaired: () =>
      db.transaction(async (tx) => {
        const { n } = await tx.findOneOrFail(Stock, { where: { id: 0 }, lock: { mode: "pessimistic_write" } });
        await tx.update(Stock, { id: 0 }, { n: n - 1 });
      }),
    close: () => db.destroy(),
  };
});
