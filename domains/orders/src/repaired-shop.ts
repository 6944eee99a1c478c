import type { Shop, Stores } from "./app.js";
import { retrying, transaction } from "./transaction.js";

export const repairedShop = ({ pool, cache }: Stores): Shop => ({
  order: (customer, product, quantity) =>
    transaction(pool, "READ COMMITTED", async (db) => {
      const { rows } = await db.query("SELECT stock FROM products WHERE id = $1 FOR UPDATE", [product]);
      if (rows[0].stock < quantity) return false;
      await db.query("UPDATE products SET stock = $2 WHERE id = $1", [product, rows[0].stock - quantity]);
      await db.query("INSERT INTO orders VALUES ($1, $2, $3)", [customer, product, quantity]);
      return true;
    }),

  // The sum depends on rows that do not exist yet, and those cannot be locked.
  invoice: (customer, amount) =>
    retrying(() =>
      transaction(pool, "SERIALIZABLE", async (db) => {
        const limit = await db.query("SELECT credit_limit FROM customers WHERE id = $1", [customer]);
        const owed = await db.query("SELECT sum(amount) FROM invoices WHERE customer = $1", [customer]);
        if (Number(owed.rows[0].sum) + amount > limit.rows[0].credit_limit) return false;
        await db.query("INSERT INTO invoices VALUES ($1, $2)", [customer, amount]);
        return true;
      }),
    ),

  async price(product) {
    const cached = await cache.get(`price:${product}`);
    if (cached !== null) return Number(cached);
    // The lock makes a change of price wait until the entry is written, so its `del` comes after.
    return transaction(pool, "READ COMMITTED", async (db) => {
      const { rows } = await db.query("SELECT price FROM products WHERE id = $1 FOR SHARE", [product]);
      await cache.set(`price:${product}`, rows[0].price);
      return rows[0].price;
    });
  },

  async reprice(product, price) {
    await pool.query("UPDATE products SET price = $2 WHERE id = $1", [product, price]);
    await cache.del(`price:${product}`);
  },

  charge: (customer, amount, key) =>
    transaction(pool, "READ COMMITTED", async (db) => {
      // A second insert of one key waits until the first has committed or rolled back.
      const insert = "INSERT INTO charges VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
      const { rowCount } = await db.query(insert, [customer, amount, key]);
      if (rowCount === 0) return;
      await db.query("UPDATE customers SET balance = balance - $2 WHERE id = $1", [customer, amount]);
    }),
});
