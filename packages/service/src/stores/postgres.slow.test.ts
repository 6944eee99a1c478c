import fc from "fast-check";
import pg from "pg";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { programs } from "../fixtures/programs.js";
import { checkRestores } from "../fixtures/restores.js";
import { openPostgres } from "./postgres.js";

const SCHEMA = `
  create table users (id serial primary key, name text unique, doc json, at timestamptz default now(), score float8 default 0.1);
  create table "odd ""name" (_row int, line text, user_id int references users on delete cascade);
  create schema other;
  create table other.totals (id int generated always as identity primary key, n int, twice int generated always as (2 * n) stored);
  create table parts (n int) partition by range (n);
  create table parts_all partition of parts default;
  create function count_user() returns trigger language plpgsql as $$ begin insert into other.totals (n) values (1); return null; end $$;
  create trigger counts after insert on users for each row execute function count_user();
  insert into users (name, doc) values ('a', '{"z": 1,  "a": null}'), ('b', null), (null, 'null');
  insert into "odd ""name" values (1, '', 1), (1, '', 1), (null, null, null)`;

const cleanUps = [];
let store, client;

async function connect(url) {
  const made = new pg.Client(url).on("error", () => undefined);
  onTestFinished(() => made.end());
  await made.connect();
  return made;
}

const everything = async () => [
  (await store.contents({})).map(({ name, rows }) => [name, rows.map((row) => JSON.stringify(row)).sort()]),
  (await client.query("select doc::text from users order by id")).rows,
  (await client.query("select sequencename, last_value from pg_sequences order by 1")).rows,
];

beforeAll(async () => {
  store = await openPostgres(
    programs((cleanUp) => cleanUps.unshift(cleanUp)),
    "DATABASE_URL",
  );
  await store.keepOrigin();
});
afterAll(async () => {
  await cleanUps.pop()();
  for (const cleanUp of cleanUps) await cleanUp();
});
beforeEach(async () => {
  await store.renew();
  client = await connect(store.address());
  await client.query(
    `${SCHEMA}; set datestyle = 'SQL, DMY'; set timezone = 'Asia/Kathmandu'; set extra_float_digits = -3`,
  );
});

test("a database returns to any checkpoint, sequences included", async () => {
  const changes = fc
    .tuple(
      fc.constantFrom(
        "insert into users (name) values ('#')",
        "update users set name = '#', score = score / 3 where id = #",
        "update users set id = id",
        "update users set id = id + 100 where id = #",
        "delete from users where id = #",
        `insert into "odd ""name" values (#, '(,"\\', null), (1, '', 1)`,
        `delete from "odd ""name" where ctid = (select min(ctid) from "odd ""name")`,
        "update other.totals set n = n + #",
        "insert into parts values (#), (#)",
        "truncate parts",
        "truncate users cascade",
        "begin; delete from users; select nextval('users_id_seq'); rollback",
        "vacuum users",
      ),
      fc.integer({ min: 1, max: 4 }),
    )
    .map(([text, n]) => text.replaceAll("#", `${n}`));
  await checkRestores(store, changes, (text) => client.query(text).catch(() => undefined), everything, 15);
});

test("a table that is made on first use stays, and its rows go", async () => {
  const state = await store.checkpoint();
  await client.query("create table later (id serial); insert into later default values");
  expect(await store.restore(state)).toBe(true);
  expect(
    (await client.query("insert into later default values returning id, (select count(*)::int from later)")).rows,
  ).toEqual([{ id: 1, count: 0 }]);
});

test.each([
  "drop table parts",
  "delete from parts; update users set name = null; alter table users add column more int",
  "begin; update users set score = 1; commit; begin; lock users",
])("a restore says that it cannot undo: %s", async (text) => {
  const state = await store.checkpoint();
  await client.query(text);
  expect(await store.restore(state)).toBe(false);
});

test("contents name the columns that come from sequences, and can leave out what was not written", async () => {
  await store.checkpoint();
  await client.query("insert into users (name) values ('c')");
  const tables = await store.contents({ written: true });
  expect(tables.map(({ name, columns }) => [name, columns[0]])).toEqual([
    ["other.totals", { name: "id", type: "integer", sequence: true, key: true }],
    ["users", { name: "id", type: "integer", sequence: true, key: true }],
  ]);
});

test("a given database is copied, and stays as it was", async () => {
  const copy = await openPostgres(programs(), "DATABASE_URL", new URL(`${store.address()}?schema=public`));
  await copy.checkpoint();
  expect((await (await connect(copy.address())).query("delete from users")).rowCount).toBe(3);
  expect((await client.query("select count(*)::int, to_regnamespace('_inquest') from users")).rows).toEqual([
    { count: 3, to_regnamespace: null },
  ]);
});
