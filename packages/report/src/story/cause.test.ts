import { expect, test } from "vitest";
import { runOf } from "#evidence";
import { call, oversold, probed, SOLD } from "../fixtures/races.js";
import { HOSTILE, resultOf, Tape } from "../fixtures/receipts.js";
import { annotations } from "../github.js";
import { renderJson } from "../json.js";
import { renderJunit } from "../junit.js";
import { explainClaim } from "../terminal/claim.js";
import { renderText } from "../terminal/results.js";
import { causeLines, causeOf } from "./cause.js";
import { patternOf } from "./pattern.js";

const LEAD = "Cause: lost update. ann read SELECT … FROM products WHERE products.id = $1";

test("every report leads with the cause, and points at the line of the read", () => {
  const result = resultOf(oversold());
  expect(renderText([result]).split("\n")[3].trim()).toMatch(/^Cause: .* → \{ stock: 5 \} at src\/shop.ts:8\.$/);
  expect(explainClaim(result.receipt, SOLD).split("\n")[1]).toContain(LEAD);
  expect(renderJunit([result])).toContain(`<failure message="${LEAD}`);
  expect(annotations([result], ".")).toMatch(/^::error file=src\/shop.ts,line=8,.*::FAIL [^%]*%0A  Cause: lost update/);
  expect(JSON.parse(renderJson([result])).results[0].cause).toMatchObject({ first: 21, second: 44, passingRun: 1 });
});

test("steps that play no part are folded, and counted", () => {
  const text = explainClaim(oversold(), SOLD);
  expect(text).not.toMatch(/sessions|offers/);
  expect(text.match(/⋮ 20 events left out/g)).toHaveLength(4);
  expect(text.match(/^ +[AB] +#\d+/gm).map((mark) => mark.trim())).toEqual(["A  #21", "B  #44"]);
});

test("a cause that names what its receipt lacks is left out", () => {
  for (const cause of [
    { race: [21, 9999], passing: { run: 1, race: [1, 2] } },
    { race: [21, 44], passing: { run: 7, race: [1, 2] } },
    { fault: 9999, passing: { run: 1 } },
  ]) {
    const receipt = oversold();
    receipt.claims[0].cause = cause;
    expect(renderText([resultOf(receipt)])).not.toContain("Cause");
    expect(JSON.parse(renderJson([resultOf(receipt)])).results[0]).not.toHaveProperty("cause");
  }
});

test("two replies that raced are told as replies, though their calls took effect the other way round", () => {
  const runWith = (order) => {
    const tape = new Tape();
    const calls = { [HOSTILE]: tape.begin("call", HOSTILE, "save", []), bob: tape.begin("call", "bob", "load", []) };
    for (const actor of ["bob", HOSTILE]) tape.effect(calls[actor]);
    for (const actor of order) tape.end(calls[actor]);
    return runOf(tape.events);
  };
  const runs = [runWith([HOSTILE, "bob"]), runWith(["bob", HOSTILE])];
  const [line] = causeLines(causeOf({ runs }, { run: 0, cause: { race: [0, 1], passing: { run: 1, race: [0, 1] } } }));
  expect(line).toMatch(
    /^Cause: the reply to <\/script>.*\\u001b.*'s save\(\) came before the reply to bob's load\(\)\.$/,
  );
});

const sql = (text, ...values) => ["db.query", [text, values]];
const ON_CALL = sql("SELECT count(*) FROM doctors WHERE on_call");
const leave = (name) => sql("UPDATE doctors SET on_call = false WHERE name = $1", name);

// In each, the first step is the read that raced, and bob's last is the write.
test.each([
  [
    "lost update",
    ["a get", ["n"], 1, "r n"],
    ["b get", ["n"], 1, "r n"],
    ["b set", ["n", 2], 0, "w n"],
    ["a set", ["n", 2], 0, "w n"],
  ],
  [
    "check then act",
    ["a has", ["n"], false, "r n"],
    ["b has", ["n"], false, "r n"],
    ["b add", ["n"], 0, "w n"],
    ["a add", ["n"], 0, "w n"],
  ],
  [
    "check then act",
    ["a get", ["post"], "up", "r post"],
    ["b delete", ["post"], 0, "w post"],
    ["a set", ["comment", 5], 0, "w comment"],
  ],
  [
    "stale read",
    ["a get", ["price"], 7, "r db"],
    ["b set", ["price", 8], 0, "w db"],
    ["a set", ["price", 7], 0, "w cache"],
  ],
  ["stale read", ["a get", ["price"], 7, "r db:price"], ["b set", ["price", 8], 0, "w db:price"]],
  [undefined, ["a query", [], 7, "r db"], ["b end", [], 0, "w db"]],
  [
    "write skew",
    ["a get", ["b"], 1, "r b"],
    ["b get", ["a"], 1, "r a"],
    ["b delete", ["b"], 0, "w b"],
    ["a delete", ["a"], 0, "w a"],
  ],
  ...[
    ["write skew", "ann"],
    ["check then act", "bob"],
  ].map(([name, row]) => [
    name,
    ["a db.query", ON_CALL[1], { rows: [{ count: 2 }] }, "r doctors"],
    ["b db.query", ON_CALL[1], { rows: [{ count: 2 }] }, "r doctors"],
    ["b db.query", leave("bob")[1], 0, "w doctors"],
    ["a db.query", leave(row)[1], 0, "w doctors"],
  ]),
  [
    "write skew",
    ...["a", "b"].map((actor) => [
      `${actor} db.query`,
      ["SELECT sum(n) FROM bills"],
      { rows: [{ sum: null }] },
      "r bills",
    ]),
    ...["b", "a"].map((actor) => [`${actor} db.query`, ["INSERT INTO bills VALUES (3)"], 0, "w bills"]),
  ],
  ...[
    ["redis.exists", "redis.set"],
    ["redis.get", "redis.incr"],
    ["fs.stat", "fs.rmdir"],
  ].map(([read, write]) => [
    "check then act",
    ...["a", "b"].map((actor) => [`${actor} ${read}`, ["n"], 1, "r n"]),
    ...["b", "a"].map((actor) => [`${actor} ${write}`, ["n"], 0, "w n"]),
  ]),
  [
    "check then act",
    ...["a", "b"].map((actor) => [`${actor} db.query`, ["SELECT n FROM t"], { rows: [{ n: 1 }] }, "r t"]),
    ...["b", "a"].map((actor) => [`${actor} db.query`, ["UPDATE t SET n = n - 2"], 0, "w t"]),
  ],
  [
    "check then act",
    ["a fs.access", ["/f"], 1, "r /f"],
    ["b fs.unlink", ["/f"], 0, "w /f"],
    ["a fs.open", ["/f"], 0, "r /f"],
  ],
  [undefined, ["a set", ["n", 1], 0, "w n"], ["b set", ["n", 2], 0, "w n"]],
  [undefined, ["a get", ["m"], 1, "r m"], ["b set", ["n", 2], 0, "w n"]],
  [undefined, ["a get", ["n"], 1, ""], ["b set", ["n", 2], 0, ""]],
])("accesses show the pattern: %s", (name, ...steps) => {
  const tape = new Tape();
  const events = steps.map(([what, ...rest]) => call(tape, ...what.split(" "), ...rest));
  const write = events.findLast(({ actor }) => actor === "b");
  expect(patternOf(runOf(events), events[0], write)?.name).toBe(name);
});

test("a file that was read, though its contents are not recorded, can lose an update", () => {
  const tape = new Tape();
  const steps = [
    ["a", "readFile", "r"],
    ["b", "readFile", "r"],
    ["b", "rename", "w"],
    ["a", "rename", "w"],
  ];
  const events = steps.map(([actor, name, kind]) =>
    Object.assign(call(tape, actor, `fs.${name}`, ["/card"], undefined, `${kind} /card`), { io: true }),
  );
  expect(patternOf(runOf(events), events[0], events[2]).name).toBe("lost update");
});

test("the passing run tells a lost update from a check, and a read in the midst of a write is torn", () => {
  const runWith = (...steps) => {
    const tape = new Tape();
    return runOf(steps.map(([what, ...rest]) => Object.assign(call(tape, ...what.split(" "), ...rest), { io: true })));
  };
  const [get, set] = [
    (actor) => [`${actor} get`, ["seat"], "free", "r s"],
    (actor) => [`${actor} set`, [actor], 0, "w s"],
  ];
  const failing = runWith(get("a"), get("b"), set("b"), set("a"));
  const nameIf = (...rest) => {
    const run = runWith(get("b"), set("b"), get("a"), ...rest);
    return patternOf(failing, failing.events[0], failing.events[2], { run, read: run.events[2] }).name;
  };
  expect([nameIf(), nameIf(set("a"))]).toEqual(["check then act", "lost update"]);

  const torn = runWith(
    ["b fs.writeFile", ["/f", "open"], 0, "w /f"],
    ["a fs.readFile", ["/f", "read"], 0, "r /f"],
    ["b fs.writeFile", ["/f", "write"], 0, "w /f"],
  );
  expect(patternOf(torn, torn.events[1], torn.events[2]).name).toBe("torn read");
});

test("where two branches of one task raced, the reader goes on to its own write", () => {
  const tape = new Tape();
  const access = [{ resource: "n", writes: false }];
  const [read, other] = [1, 2].map(() => tape.effect(tape.begin("call", "test", "get", ["n"], { access })));
  tape.end(other, 0);
  const [write] = [1, 2].map(() => call(tape, "test", "set", ["n", 1], 0, "w n"));
  tape.end(read, 0);
  const own = call(tape, "test", "set", ["n", 1], 0, "w n");
  expect(patternOf(runOf(tape.events), read, write)).toEqual({ name: "lost update", act: own });
});

test("a table is aligned, and counts the rows that it leaves out", () => {
  expect(explainClaim(probed(), SOLD)).toContain(
    [
      "    where           together  a, then b",
      "    products.stock  4         3",
      "    orders.note     <b>–</b>  –",
    ].join("\n"),
  );
  expect(explainClaim(probed(Array(25).fill(["\x1b[2J"])), SOLD)).toMatch(/\\u001b\[2J .*\n +⋮ 5 rows left out/);
  expect(explainClaim(probed([[1, 2]]), SOLD)).not.toContain("together");
});
