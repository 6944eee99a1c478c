/** Four things that customers do at once, and what must hold afterwards. Both shops are tried by the same four. */
import fc from "fast-check";
import {
  type ActorContext,
  always,
  calls,
  type FaultName,
  faults,
  observations,
  type Scenario,
  scenario,
  sometimes,
} from "inquest";
import { exchanges } from "inquest/http";
import type { Shop, Stores } from "./src/app.js";
import { OPENING, type Stage, stage } from "./stage.js";

export const CLAIMS = {
  stock: "what was sold has left the stock",
  credit: "invoices stay within the credit limit",
  price: "the price served is the price stored",
  charge: "each payment is charged once",
  answers: "every request is answered",
};

export interface Defendant {
  name: string;
  shop(stores: Stores): Shop;
  /** Whether each trial's main claim is known to fail. */
  isFlawed?: boolean;
}

type Customer = (context: ActorContext<Stage, number[]>) => Promise<unknown>;

const RUNS = 60;
/** The first run of a worker also loads Express and opens connections, perhaps on a busy machine. */
const TIMEOUT_MS = 30_000;
const PAYMENT_ATTEMPTS = 3;

const amounts = (max: number): fc.Arbitrary<number[]> =>
  fc.array(fc.integer({ min: 1, max }), { minLength: 2, maxLength: 3 });

/** One actor for each amount of the input. */
const each =
  (role: string, act: (system: Stage, amount: number, name: string) => Promise<unknown>) =>
  (input: number[]): Record<string, Customer> =>
    Object.fromEntries(
      input.map((amount, at): [string, Customer] => {
        const name = `${role} ${at + 1}`;
        return [name, ({ system }) => act(system, amount, name)];
      }),
    );

const books = observations<Record<string, number>>("books");
const answers = { [CLAIMS.answers]: always(exchanges("api"), ({ output }) => output.status < 500) };

const basics = ({ name, isFlawed }: Defendant, title: string, claim: string) => ({
  name: `${name}: ${title}`,
  runs: RUNS,
  timeout: TIMEOUT_MS,
  expectFail: isFlawed ? claim : undefined,
});

export const ordering = (defendant: Defendant): Scenario =>
  scenario({
    ...basics(defendant, "orders for one product", CLAIMS.stock),
    input: amounts(3),
    setup: (world) => stage(world, defendant.shop),
    actors: each("buyer", (system, quantity) =>
      system.send("POST", "/orders", { customer: "acme", product: "lamp", quantity }),
    ),
    async inspect({ system, observe }) {
      observe("books", await system.row("SELECT stock, (SELECT sum(quantity)::int FROM orders) AS sold FROM products"));
    },
    claims: {
      [CLAIMS.stock]: always(books, ({ value: { stock, sold } }) => stock! >= 0 && stock! + sold! === OPENING.stock),
      ...answers,
    },
  });

export const invoicing = (defendant: Defendant): Scenario =>
  scenario({
    ...basics(defendant, "invoices for one customer", CLAIMS.credit),
    input: amounts(OPENING.creditLimit),
    setup: (world) => stage(world, defendant.shop),
    actors: each("clerk", (system, amount) => system.send("POST", "/invoices", { customer: "acme", amount })),
    async inspect({ system, observe }) {
      observe("books", await system.row("SELECT coalesce(sum(amount), 0)::int AS owed FROM invoices"));
    },
    claims: {
      [CLAIMS.credit]: always(books, ({ value: { owed } }) => owed! > 0 && owed! <= OPENING.creditLimit),
      ...answers,
      ...(!defendant.isFlawed && {
        "a transaction is tried again": sometimes(
          calls("postgres.query"),
          ({ outcome, error }) => outcome !== "ok" && (error as { code?: string }).code === "40001",
        ),
      }),
    },
  });

const priceServed = async ({ api }: Stage): Promise<number> =>
  ((await (await api.fetch("/prices/lamp")).json()) as { price: number }).price;

export const repricing = (defendant: Defendant): Scenario =>
  scenario({
    ...basics(defendant, "a price that changes as it is cached", CLAIMS.price),
    setup: (world) => stage(world, defendant.shop),
    actors: {
      manager: ({ system }) => system.send("PUT", "/prices/lamp", { price: OPENING.price + 5 }),
      "shopper 1": ({ system }) => priceServed(system),
      "shopper 2": ({ system }) => priceServed(system),
    },
    async inspect({ system, observe }) {
      observe("books", {
        served: await priceServed(system),
        ...(await system.row("SELECT price AS stored FROM products")),
      });
    },
    claims: { [CLAIMS.price]: always(books, ({ value: { served, stored } }) => served === stored), ...answers },
  });

/** Sends the payment again until it hears that it went through. */
async function pay(system: Stage, amount: number, key: string): Promise<void> {
  for (let attempt = 0; attempt < PAYMENT_ATTEMPTS; attempt++) {
    const sent = system.send("POST", "/charges", { customer: "acme", amount }, { "idempotency-key": key });
    if ((await sent.catch(() => undefined))?.ok) return;
  }
  throw new Error(`the payment failed ${PAYMENT_ATTEMPTS} times`);
}

export const paying = (
  defendant: Defendant,
  allowed: { api: FaultName[]; postgres?: ("reject" | "lose-reply")[] },
): Scenario =>
  scenario({
    ...basics(defendant, "payments over a faulty network", CLAIMS.charge),
    input: amounts(30),
    faults: allowed.postgres ? { postgres: allowed.postgres } : {},
    setup: (world) => stage(world, defendant.shop, allowed.api),
    actors: each("payer", pay),
    async inspect({ system, input, observe }) {
      const due = input.reduce((sum, amount) => sum + amount);
      observe("books", { due, ...(await system.row("SELECT balance FROM customers")) });
    },
    claims: {
      [CLAIMS.charge]: always(books, ({ value: { due, balance } }) => balance === OPENING.balance - due!),
      "a reply is lost": sometimes(faults(), ({ name }) => name === "lose-reply"),
    },
  });
