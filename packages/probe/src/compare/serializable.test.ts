import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { runOf } from "#evidence";
import { changesBetween } from "./changes.js";
import { contentsOf } from "./contents.js";
import { Masks } from "./masks.js";
import { serializable } from "./serializable.js";

const DAY = 86_400_000;
const KEY = { name: "id", type: "integer", key: true, sequence: true };

/** Tables by their names, or files by theirs. */
const storesOf = (data) =>
  contentsOf(
    Object.entries(data).map(([name, rows]) =>
      name.includes(".")
        ? {
            store: "DIR",
            kind: "files",
            name: "files",
            columns: [],
            rows: [{ path: name, content: typeof rows === "string" ? rows : JSON.stringify(rows) }],
          }
        : { store: "DB", kind: "postgres", name, columns: [KEY], rows },
    ),
  );

/**
 * `serial(done, next)` gives the stores once these requests are done, where `next()` is a sequence. `together` gives them
 * for the run.
 */
function judged({
  before = {},
  serial,
  together,
  statuses = [200, 200],
  serialStatuses = () => [200, 200],
  ignore = [],
  idle = before,
  readsFirst = false,
  guards,
}) {
  const period = { from: Date.now(), to: Date.now() + 1000 };
  const sample = (data) => ({ changes: changesBetween(storesOf(before), storesOf({ ...before, ...data })), period });
  const counter = (from) => () => ++from;
  const orders = ["ab", "ba", "a", "b"];
  const samples = orders.map((order) => [10, 1010].map((from) => sample(serial([...order], counter(from)))));
  const masks = new Masks(ignore, () => true);
  expect(masks.learn(samples, sample(idle), () => () => readsFirst)).toEqual([]);
  const statusesOf = (order) =>
    order.length === 2 ? serialStatuses(order) : [..."ab"].map((each) => (each === order ? 200 : null));
  const values = [
    ...orders.map((order, at) => [
      "serial",
      { order, statuses: statusesOf(order), changes: masks.factsOf(samples[at][1]) },
    ]),
    ["comparison", { masked: masks.description, guards }],
    ["outcome", { statuses, changes: masks.factsOf(sample(together(counter(11)))) }],
  ];
  return serializable.judge(
    runOf(
      values.map(([name, value], id) => ({ kind: "observation", id, name, value, actor: "world", time: 0, start: id })),
    ),
  );
}

const now = () => new Date().toISOString();
const member = (id) => ({
  id,
  user: "bob",
  token: randomUUID(),
  createdAt: now(),
  meta: { tags: [randomUUID(), "new"] },
});
const joinOnce = { serial: (_, next) => ({ member: [member(next())] }) };

test("random values, times and sequences are no finding, and are said to be masked", () => {
  const { verdict, message } = judged({ ...joinOnce, together: (next) => ({ member: [member(next())] }) });
  expect([verdict, message]).toEqual(["PASS", expect.stringMatching(/Masked: .*member\.token \(varies\)/)]);
});

test("a row too many is a finding, although it differs from the other only in what is masked", () => {
  expect(judged({ ...joinOnce, together: (next) => ({ member: [member(next()), member(next())] }) })).toMatchObject({
    verdict: "FAIL",
    message: expect.stringMatching(
      /^`member` has 2 new rows, such as .*"user":"bob".*; either serial order leaves 1\./,
    ),
    detail: { harm: "duplicated", places: ["member"] },
  });
});

test.each([
  ["seenAt", "PASS", /^It ended as with/],
  [
    "chosenAt",
    "FAIL",
    /a row with {"user":{"chosenAt":null}}; either serial order leaves {"user":{"chosenAt":"<time>"}}/,
  ],
])("a new row's copy of %s that is null in place of a time is %s", (name, verdict, message) => {
  const session = (id, time) => ({ id, user: { name: "bob", [name]: time } });
  const judgement = judged({
    serial: (done, next) => ({ session: done.map((_, at) => session(next(), at === 0 ? null : now())) }),
    together: (next) => ({ session: [session(next(), null), session(next(), null)] }),
  });
  expect(judgement).toMatchObject({ verdict, message: expect.stringMatching(message) });
});

const account = (balance, more) => ({ account: [{ id: 1, balance, seenAt: now(), ...more }] });
const pay = {
  before: account(100, { seenAt: "2020-01-01T00:00:00" }),
  serial: (done) => account(100 - 10 * done.length),
};

test.each([
  [80, [200, 200], "PASS", undefined],
  [90, [200, 200], "FAIL", "wrong"],
  [90, [200, 409], "PASS", undefined],
  [80, [200, 409], "FAIL", "status"],
  [90, [500, 200], "FAIL", "error"],
  [100, [409, 409], "INCONCLUSIVE", undefined],
  [100, [200, 200], "FAIL", "lost"],
])("two payments of 10 that leave %i of 100 and answer %j are %s", (balance, statuses, verdict, harm) => {
  const judgement = judged({ ...pay, statuses, together: () => account(balance) });
  expect([judgement.verdict, judgement.detail?.harm]).toEqual([verdict, harm]);
});

test.each(["tookMs", "originalMaxAge"])("%s may change in a run where it did not in either order", (name) => {
  const timed = (balance, timing) => account(balance, { [name]: timing });
  const serial = (done) => timed(100 - 10 * done.length, 3600);
  expect(judged({ before: timed(100, 3600), serial, together: () => timed(80, 3599) }).verdict).toBe("PASS");
});

test("a lost update is told by its row, and beside both orders", () => {
  const { message, detail } = judged({ ...pay, together: () => account(90) });
  expect(message).toBe(
    "`account.balance` (id = 1) is 90; either serial order leaves 80. The service answered 200 and 200.",
  );
  expect(detail.table.rows[1]).toEqual(["account.balance (id = 1)", "90", "80", "80"]);
});

test("with the only data ignored, or random, nothing is left to compare", () => {
  expect(judged({ ...pay, ignore: ["account.balance"], together: () => account(90) }).reason).toBe(
    "nothing-to-compare",
  );
  const blob = () => ({ "db.bin": randomUUID() });
  expect(judged({ before: blob(), serial: blob, together: blob }).reason).toBe("nothing-to-compare");
});

test("what derives from a sequence may come in any order, but two orders may not share their lines", () => {
  const shop = (done, ids, owners = ids) => ({
    orders: done.map((who, at) => ({ id: ids[at], who, number: `INV-${ids[at]}` })),
    lines: done.map((who, at) => ({ id: ids[at] + 50, who, order_id: owners[at] })),
  });
  const serial = (done, next) => shop(done, done.map(next));
  expect(judged({ serial, together: () => shop([..."ab"], [15, 12]) }).verdict).toBe("PASS");
  expect(judged({ serial, together: () => shop([..."ab"], [15, 12], [12, 12]) }).verdict).toBe("FAIL");
});

test("an id in a name is masked, although the same number stays in another name", () => {
  const files = (ids) => ({ "users/11.txt": "ann", ...Object.fromEntries(ids.map((id) => [`posts/${id}.txt`, "hi"])) });
  const serial = (done, next) => files(done.map(next));
  expect([[11, 13], [11]].map((ids) => judged({ serial, together: () => files(ids) }).verdict)).toEqual([
    "PASS",
    "FAIL",
  ]);
});

test("ids that the service counts itself may come in any order, but not twice", () => {
  const stores = (done, ids) => ({
    "db.json": { nextId: 9, orders: done.map((who, at) => ({ id: ids[at], who })), last: done.at(-1) },
  });
  const serial = (done) => stores(done, [1, 2]);
  expect(judged({ serial, together: () => stores([..."ab"], [3, 1]) }).verdict).toBe("PASS");
  expect(judged({ serial, together: () => stores([..."ab"], [1, 1]) }).verdict).toBe("FAIL");
});

test.each([
  ["audit_log", 2, "PASS"],
  ["audit_log", 0, "FAIL"],
  ["charges", 2, "FAIL"],
])("where either order adds a row to %s, adding %i is %s", (table, count, verdict) => {
  const stores = (rows, next) => ({
    ...account(5),
    [table]: Array.from({ length: rows }, () => ({ id: next(), what: "edit" })),
  });
  expect(
    judged({ before: account(1), serial: (_, next) => stores(1, next), together: (next) => stores(count, next) })
      .verdict,
  ).toBe(verdict);
});

test("a table with a log's name is data if a request only reads it and adds to it, and in doubt if it guards more", () => {
  const rows = (count, next) => ({ activities: Array.from({ length: count }, () => ({ id: next(), what: "run" })) });
  const twice = (more) => ({
    before: account(1),
    readsFirst: true,
    serial: (_, next) => ({ ...more, ...rows(1, next) }),
    together: (next) => ({ ...more, ...rows(2, next) }),
  });
  expect(judged(twice()).detail).toMatchObject({ harm: "duplicated", places: ["activities"] });
  expect(judged(twice(account(5))).verdict).toBe("PASS");
  expect(judged({ ...twice(account(5)), guards: ["activities"] })).toMatchObject({
    verdict: "INCONCLUSIVE",
    message: expect.stringContaining("--ignore activities"),
  });
});

test("a quota's own 429 excuses no wrong data", () => {
  const quota = { ...pay, serial: () => account(90), statuses: [200, 429], together: () => account(80) };
  expect(judged({ ...quota, serialStatuses: () => [200, 429] }).verdict).toBe("FAIL");
  expect(judged(quota).verdict).toBe("INCONCLUSIVE");
});

test("rows that a job writes with no request are no finding", () => {
  const ticks = { ticks: [{ id: 1, job: "sweep" }] };
  const together = () => ({ ...account(80), ...ticks });
  expect(judged({ ...pay, together }).verdict).toBe("FAIL");
  expect(judged({ ...pay, together, idle: ticks }).verdict).toBe("PASS");
});

test.each([30 * DAY, DAY / 48])("a renewal of %i ms that is lost shows, although its time varies", (term) => {
  let late = 0;
  const plan = (terms) => ({ plan: [{ id: 1, until: Date.now() + terms * term + (late += 1000) }] });
  const renew = { before: { plan: [{ id: 1, until: null }] }, serial: (done) => plan(done.length) };
  expect([2, 1].map((months) => judged({ ...renew, together: () => plan(months) }).verdict)).toEqual(["PASS", "FAIL"]);
});

test("in files, random names and keys are masked, and a lost key or line is found", () => {
  const files = (versions, users = versions) => ({
    "package.json": {
      versions: Object.fromEntries(versions.map((each) => [each, { at: now() }])),
      sessions: { [randomUUID()]: { n: 1 } },
    },
    [`uploads/${randomUUID()}.txt`]: "same",
    "users.txt": users.map((each) => `${each}:${randomUUID()}\n`).join(""),
  });
  const run = (...lists) => judged({ serial: (done) => files(done), together: () => files(...lists) });
  expect(run([..."ba"]).verdict).toBe("PASS");
  expect(run([..."ab"], ["a"]).detail).toMatchObject({ harm: "lost", places: ["users.txt"] });
  expect(run(["b"], [..."ab"]).message).toMatch(
    /^`package.json versions.a` is missing; either serial order leaves it there/,
  );
});

test("a run that ended early is no PASS", () => {
  expect(serializable.judge(runOf([])).verdict).toBe("INCONCLUSIVE");
});
