export const SCHEMA = `
  CREATE TABLE products (id text PRIMARY KEY, price integer NOT NULL, stock integer NOT NULL);
  CREATE TABLE customers (id text PRIMARY KEY, balance integer NOT NULL, credit_limit integer NOT NULL);
  CREATE TABLE orders (customer text NOT NULL, product text NOT NULL, quantity integer NOT NULL);
  CREATE TABLE invoices (customer text NOT NULL, amount integer NOT NULL);
  CREATE TABLE charges (customer text NOT NULL, amount integer NOT NULL, idempotency_key text UNIQUE);
`;
