import { eq } from "drizzle-orm";
import express from "express";
import { db, orders, products } from "./db.js";

interface Order {
  sku: string;
  quantity: number;
}

export const app = express().use(express.json());

/** The bug: the stock is read before the transaction begins, so two orders can both see enough. */
app.post("/v1/orders", async (request, response) => {
  const { sku, quantity } = request.body as Order;
  const product = await db.query.products.findFirst({ where: eq(products.sku, sku) });
  if (!product || product.stock < quantity) return void response.sendStatus(409);
  await db.transaction(async (tx) => {
    await tx.insert(orders).values({ sku, quantity });
    await tx
      .update(products)
      .set({ stock: product.stock - quantity })
      .where(eq(products.sku, sku));
  });
  response.sendStatus(201);
});

app.post("/v2/orders", async (request, response) => {
  const order = request.body as Order;
  const isThis = eq(products.sku, order.sku);
  const isPlaced = await db.transaction(async (tx) => {
    const [locked] = await tx.select().from(products).where(isThis).for("update");
    if (!locked || locked.stock < order.quantity) return false;
    await tx
      .update(products)
      .set({ stock: locked.stock - order.quantity })
      .where(isThis);
    await tx.insert(orders).values(order);
    return true;
  });
  response.sendStatus(isPlaced ? 201 : 409);
});

/** Express's own handler would print every failure of the database. */
app.use(((_error, _request, response, _next) => void response.sendStatus(503)) satisfies express.ErrorRequestHandler);
