import { expect, test } from "vitest";
import { planOf } from "./options.js";

const plan = (more) => planOf("shop", { command: ["node", "server.js"], stores: { DATA: "files" }, ...more });

test.each([
  [{ command: "node server.js" }, "command must be a list"],
  [{ stores: {} }, "stores must name at least one"],
  [{ stores: { DATABASE_URL: undefined } }, "DATABASE_URL must be postgres, mysql, mongodb, redis, files"],
  [{ stores: { DATABASE_URL: "postgress" } }, "postgress is none"],
  [{ stores: { DATABASE_URL: "cassandra://localhost" } }, "is a cassandra URL"],
  [{ stores: { PORT: "redis" } }, '"PORT" cannot be a store\'s variable'],
  [{ replicas: 0 }, "replicas must be a whole number"],
  [{ cwd: "no/such" }, "is no folder"],
  [{ ready: "health" }, "ready must be a path"],
  [{ prepare: "npm run migrate" }, "prepare must be a function or a list"],
  [{ allow: ["*.example.test"] }, "is not a host"],
  [{ store: {} }, '"store" is not one of'],
])("%j is refused", (options, message) => {
  expect(() => plan(options)).toThrow(message);
});

test.each(["postgres://ada:made#up@localhost/shop", "host=localhost password=made#up"])(
  "a message does not repeat the password in %s",
  (value) => {
    expect(() => plan({ stores: { DATABASE_URL: value } })).toThrow(/^(?!.*made).*DATABASE_URL/);
  },
);

test("kinds and hosts are read as people write them", () => {
  const { stores, allow } = plan({
    stores: { A: "PostgreSQL", B: "rediss://localhost/1", C: "." },
    allow: ["LocalHost:9000", "https://mail.example.test/v1", "example.test", "[::1]:80"],
  });
  expect(stores.map(({ kind }) => kind)).toEqual(["postgres", "redis", "files"]);
  expect(allow).toEqual(["localhost:9000", "mail.example.test:443", "example.test", "[::1]:80"]);
});
