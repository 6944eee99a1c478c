import express, { type ErrorRequestHandler, type Express } from "express";
import type { Redis } from "ioredis";
import type { Pool } from "pg";

export interface Stores {
  pool: Pool;
  cache: Redis;
}

export interface Shop {
  /** Says whether there was enough in stock. */
  order(customer: string, product: string, quantity: number): Promise<boolean>;
  /** Says whether the customer had enough credit left. */
  invoice(customer: string, amount: number): Promise<boolean>;
  price(product: string): Promise<number>;
  reprice(product: string, price: number): Promise<void>;
  /** A client that tries again sends the same `key`. */
  charge(customer: string, amount: number, key: string | undefined): Promise<void>;
}

const unavailable: ErrorRequestHandler = (error: Error, _request, response, _next) => {
  response.status(503).json({ error: error.message });
};

export function appOf(shop: Shop): Express {
  return express()
    .use(express.json())
    .post("/orders", async ({ body }, response) => {
      response.sendStatus((await shop.order(body.customer, body.product, body.quantity)) ? 201 : 409);
    })
    .post("/invoices", async ({ body }, response) => {
      response.sendStatus((await shop.invoice(body.customer, body.amount)) ? 201 : 409);
    })
    .get("/prices/:product", async ({ params }, response) => {
      response.json({ price: await shop.price(params.product) });
    })
    .put("/prices/:product", async ({ params, body }, response) => {
      await shop.reprice(params.product, body.price);
      response.sendStatus(204);
    })
    .post("/charges", async (request, response) => {
      await shop.charge(request.body.customer, request.body.amount, request.get("idempotency-key"));
      response.sendStatus(201);
    })
    .use(unavailable);
}
