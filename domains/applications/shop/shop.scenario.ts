import fc from "fast-check";
import { type ActorContext, always, observations, scenario, type Scenario, sometimes } from "inquest";
import { exchanges, http } from "inquest/http";
import { app } from "./app.js";
import { db, migrate, orders, products } from "./db.js";

const STOCK = 3;
const BALANCED = "the books balance, and nothing is oversold";
const books = observations<{ sold: number; left: number }>("books");

const buyer =
  (quantity: number) =>
  ({ system: order }: ActorContext<(quantity: number) => Promise<Response>, number[]>): Promise<Response> =>
    order(quantity);

const ordering = (name: string, path: string, expectFail?: string): Scenario =>
  scenario({
    name,
    runs: 200,
    // Under `mutate`, another copy of the database may be starting in the same thread.
    timeout: 60_000,
    input: fc.array(fc.integer({ min: 1, max: STOCK }), { minLength: 2, maxLength: 3 }),

    async setup(world) {
      await world.once("schema", migrate);
      await db.delete(orders);
      await db.delete(products);
      await db.insert(products).values({ sku: "lamp", stock: STOCK });
      world.patch("db", db, { follow: true, faults: ["reject"] });
      const shop = http(world, "shop", app);
      const headers = { "content-type": "application/json" };
      return (quantity: number) =>
        shop.fetch(path, { method: "POST", headers, body: JSON.stringify({ sku: "lamp", quantity }) });
    },

    actors: (quantities) => Object.fromEntries(quantities.map((quantity, n) => [`buyer${n}`, buyer(quantity)])),

    async inspect({ observe }) {
      const sold = (await db.select().from(orders)).reduce((sum, { quantity }) => sum + quantity, 0);
      observe("books", { sold, left: (await db.query.products.findFirst())!.stock });
    },

    claims: {
      [BALANCED]: always(books, ({ value }) => value.left >= 0 && value.sold + value.left === STOCK),
      "an order is placed": sometimes(exchanges("shop"), ({ output }) => output.status === 201),
    },
    expectFail,
  });

export const repaired = ordering("the shop reads the stock inside its transaction", "/v2/orders");
export const racy = ordering("the shop reads the stock before its transaction", "/v1/orders", BALANCED);
