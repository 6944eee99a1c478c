import { PrismaPg } from "@prisma/adapter-pg";
import { PrismaClient } from "./prisma/client/client.js";
import { OPENING_STOCK, sales } from "./sale.js";
import { stockedPostgres } from "./servers/postgres.js";

export default sales("Prisma", "postgres.query", async (world) => {
  const db = new PrismaClient({ adapter: new PrismaPg({ connectionString: await stockedPostgres(world) }) });
  const where = { id: 0 };
  const count = async (): Promise<number> => (await db.stock.findFirstOrThrow({ where })).n;
  return {
    reset: () => db.stock.update({ where, data: { n: OPENING_STOCK } }),
    browse: async (id) => await db.stock.findFirst({ where: { id } }),
    count,
    naive: async () => db.stock.update({ where, data: { n: (await count()) - 1 } }),
    repaired: () =>
      db.$transaction(async (tx) => {
        const [row] = await tx.$queryRaw<{ n: number }[]>`SELECT n FROM stock FOR UPDATE`;
        await tx.stock.update({ where, data: { n: row!.n - 1 } });
      }),
    close: () => db.$disconnect(),
  };
});
