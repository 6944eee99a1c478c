import { PGlite } from "@electric-sql/pglite";
import { integer, pgTable, text } from "drizzle-orm/pg-core";
import { drizzle } from "drizzle-orm/pglite";

export const products = pgTable("products", { sku: text().primaryKey(), stock: integer().notNull() });
export const orders = pgTable("orders", { sku: text().notNull(), quantity: integer().notNull() });

export const db = drizzle(new PGlite(), { schema: { products, orders } });

export async function migrate(): Promise<void> {
  await db.$client.exec(`
    create table if not exists products (sku text primary key, stock integer not null);
    create table if not exists orders (sku text not null, quantity integer not null);
  `);
}
