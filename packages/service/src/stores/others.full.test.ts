/** MySQL and MongoDB. They need `mysqld`, `mysql`, `mysqldump` and `mongod` on the PATH. */
import { createRequire } from "node:module";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { launch, ROOT } from "../../../../testing/project.js";
import { programs } from "../fixtures/programs.js";
import { checkRestores } from "../fixtures/restores.js";
import { openMongo } from "./mongodb.js";
import { openMysql } from "./mysql.js";

const folder = join(ROOT, "packages/service/src/fixtures/clients");
const load = createRequire(join(folder, "package.json"));
const sorted = async (store) =>
  (await store.contents()).flatMap(({ name, rows }) => rows.map((row) => `${name} ${JSON.stringify(row)}`)).sort();

beforeAll(async () => {
  expect(await launch("npm", ["install", "--no-package-lock"], { cwd: folder })).toMatchObject({ code: 0 });
});

test("MySQL returns to any checkpoint, and a given database is copied", async () => {
  const store = await openMysql(programs(undefined, folder), "DATABASE_URL");
  const client = await load("mysql2/promise").createConnection(`${store.address()}?multipleStatements=true`);
  onTestFinished(() => client.destroy());
  await client.query(`
    create table users (id int auto_increment primary key, name varchar(9) unique, twice int as (length(name) * 2) stored);
    create table \`odd\`\`name\` (user_id int, doc json, foreign key (user_id) references users (id) on delete cascade);
    insert into users (name) values ('a'), ('b');
    insert into \`odd\`\`name\` values (1, '{"a": 1}'), (2, null)`);
  await store.keepOrigin();
  const original = await sorted(store);
  const changes = fc
    .tuple(
      fc.constantFrom(
        "insert into users (name) values ('#')",
        "update users set name = '##' where id = #",
        "delete from users where id = #",
        "insert into `odd``name` values (#, '[]')",
        "truncate `odd``name`",
        "begin; insert into users () values (); rollback",
      ),
      fc.integer({ min: 1, max: 3 }),
    )
    .map(([text, n]) => text.replaceAll("#", `${n}`));
  const look = async () => [await sorted(store), (await client.query("show create table users"))[0]];
  await checkRestores(store, changes, (text) => client.query(text).catch(() => undefined), look, 8);

  const copy = await openMysql(programs(undefined, folder), "DATABASE_URL", new URL(store.address()));
  expect(await sorted(copy)).toEqual(original);
  const state = await store.checkpoint();
  await client.query("drop table `odd``name`");
  expect(await store.restore(state)).toBe(false);
  await store.renew();
  expect(await sorted(store)).toEqual(original);
});

test("MongoDB returns to any checkpoint, and a given database is copied", async () => {
  const store = await openMongo(programs(undefined, folder), "MONGO_URL");
  const { MongoClient, Double } = load("mongodb");
  const client = await MongoClient.connect(store.address());
  onTestFinished(() => client.close());
  const [users, later] = [client.db().collection("users"), client.db().collection("later")];
  await users.createIndex({ name: 1 }, { unique: true });
  await users.insertMany([
    { name: 1, score: new Double(1) },
    { _id: 2, name: 2 },
  ]);
  await store.keepOrigin();
  const original = await sorted(store);
  const changes = fc.tuple(
    fc.constantFrom(
      (name) => users.insertOne({ name }),
      (name) => later.insertMany([{ name }, { _id: { name } }]),
      (name) => users.updateMany({ name }, { $inc: { name: 1, score: 1 } }),
      (name) => users.deleteMany({ name: { $gte: name } }),
      (name) => client.withSession((session) => session.withTransaction(() => users.deleteOne({ name }, { session }))),
    ),
    fc.integer({ min: 1, max: 3 }),
  );
  const look = async () => [await sorted(store), await users.countDocuments({ score: { $type: "double" } })];
  await checkRestores(store, changes, ([change, name]) => change(name).catch(() => undefined), look, 15);

  const copy = await openMongo(programs(undefined, folder), "MONGO_URL", new URL(store.address()));
  expect(await sorted(copy)).toEqual(original);
  const state = await store.checkpoint();
  await users.drop();
  expect(await store.restore(state)).toBe(false);
  await store.renew();
  expect(await sorted(store)).toEqual(original);
  await expect(users.insertOne({ name: 1 })).rejects.toThrow("duplicate key");
});
