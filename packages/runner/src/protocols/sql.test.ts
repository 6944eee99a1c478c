import fc from "fast-check";
import { expect, test } from "vitest";
import { readSql, Transaction } from "./sql.js";

const shown = (access) => access.map(({ resource, writes }) => resource.split(":")[1] + (writes ? "!" : "")).join(" ");

test.each([
  ['SELECT n FROM stock s, public.orders AS o JOIN "Users" ON true', "stock orders Users"],
  ["select n from stock for update", "stock!"],
  ["INSERT INTO a (x) SELECT x FROM b ON CONFLICT (x) DO UPDATE SET x = 1", "a! b"],
  ["WITH gone AS (DELETE FROM jobs RETURNING *) SELECT * FROM gone", "jobs!"],
  ["UPDATE ONLY a SET x = extract(day FROM born) WHERE y IS DISTINCT FROM z", "a!"],
  ["SELECT 'FROM a', E'\\' FROM b', $x$ FROM c $x$ /* FROM d */ FROM e -- FROM f", "e"],
  ["DROP TABLE IF EXISTS a, b; TRUNCATE c", "a! b! c!"],
  ["SELECT pg_advisory_lock(1)", "*!"],
  ["CALL settle()", "*!"],
  ["BEGIN", ""],
])("%s touches %s", (text, tables) => expect(shown(readSql(text, "postgres").access)).toBe(tables));

test("MySQL's quotes and comments are its own", () => {
  expect(shown(readSql("UPDATE `db`.`a b` SET s = 'it\\'s FROM x', t = \"FROM y\" # FROM z", "mysql").access)).toBe(
    "a b!",
  );
});

test("only what stays within the session is chatter", () => {
  const isChatter = (text) => readSql(text, "postgres").isChatter;
  const chatter = [
    "SET a TO 1; SET TIME ZONE 'UTC'",
    "select version();",
    "SELECT * FROM current_schema()",
    "SELECT oid FROM pg_catalog.pg_type",
  ];
  const work = [
    "SELECT 1",
    "SELECT version FROM docs",
    "SET a TO 1; DELETE FROM t",
    "SET GLOBAL a = 1",
    "SELECT * FROM pg_type, t",
  ];
  expect([chatter.filter(isChatter), work.filter(isChatter)]).toEqual([chatter, []]);
});

test("a commit touches what its transaction wrote", () => {
  const transaction = new Transaction();
  const texts = ["UPDATE z SET n = 1", "BEGIN", "SELECT * FROM a", "UPDATE b SET n = 1", "COMMIT", "COMMIT"];
  expect(texts.map((text) => shown(transaction.accessOf(readSql(text, "postgres"))))).toEqual([
    "z!",
    "",
    "a",
    "b!",
    "b!",
    "",
  ]);
});

test("no literal changes a statement's subject or what it touches", () => {
  const holds = (text, number) => {
    const { subject, access } = readSql(`UPDATE t SET s = '${text.replaceAll("'", "''")}', n = ${number}`, "postgres");
    return subject === "UPDATE t" && shown(access) === "t!";
  };
  const text = fc
    .array(fc.constantFrom("'", '"', "\\", " FROM x", ";", "--", "$$", "/*", "E"))
    .map((parts) => parts.join(""));
  fc.assert(fc.property(text, fc.double(), holds), { seed: Number(process.env.INQUEST_SEED) });
});
