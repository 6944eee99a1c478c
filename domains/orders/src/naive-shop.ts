/** Right for one request at a time over a perfect network. Each operation has one well-known flaw. */
import type { Shop, Stores } from "./app.js";
import { transaction } from "./transaction.js";

export const naiveShop = ({ pool, cache }: Stores): Shop => ({
  order: (customer, product, quantity) =>
    transaction(pool, "READ COMMITTED", async (db) => {
      const { rows } = await db.query("SELECT stock FROM products WHERE id = $1", [product]);
      if (rows[0].stock < quantity) return false;
      await db.query("UPDATE products SET stock = $2 WHERE id = $1", [product, rows[0].stock - quantity]);
      await db.query("INSERT INTO orders VALUES ($1, $2, $3)", [customer, product, quantity]);
      return true;
    }),

  invoice: (customer, amount) =>
    transaction(pool, "REPEATABLE READ", async (db) => {
      const limit = await db.query("SELECT credit_limit FROM customers WHERE id = $1", [customer]);
      const owed = await db.query("SELECT sum(amount) FROM invoices WHERE customer = $1", [customer]);
      if (Number(owed.rows[0].sum) + amount > limit.rows[0].credit_limit) return false;
      await db.query("INSERT INTO invoices VALUES ($1, $2)", [customer, amount]);
      return true;
    }),

  async price(product) {
    const cached = await cache.get(`price:${product}`);
    if (cached !== null) return Number(cached);
    const { rows } = await pool.query("SELECT price FROM products WHERE id = $1", [product]);
    await cache.set(`price:${product}`, rows[0].price);
    return rows[0].price;
  },

  async reprice(product, price) {
    await pool.query("UPDATE products SET price = $2 WHERE id = $1", [product, price]);
    await cache.del(`price:${product}`);
  },

  charge: (customer, amount) =>
    transaction(pool, "READ COMMITTED", async (db) => {
      await db.query("INSERT INTO charges VALUES ($1, $2)", [customer, amount]);
      await db.query("UPDATE customers SET balance = balance - $2 WHERE id = $1", [customer, amount]);
    }),
});
