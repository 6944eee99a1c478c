import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Decoder } from "./decoder.js";

const seed = Number(process.env.INQUEST_SEED);

/** What real clients and servers said to each other, in turns, taken by a plain TCP relay. */
const conversations = Object.fromEntries(
  Object.entries(JSON.parse(readFileSync(new URL("fixtures/conversations.json", import.meta.url), "utf8"))).map(
    ([client, turns]) => [
      client,
      turns.map((turn) => turn.split(" ")).map(([side, bytes]) => [side, Buffer.from(bytes, "base64")]),
    ],
  ),
);

function decode(turns, cut = (bytes) => [bytes]) {
  const decoder = new Decoder();
  const [messages, owed, calls] = [[], [], []];
  for (const [side, bytes] of turns) {
    for (const chunk of cut(Buffer.from(bytes))) {
      for (const { message, size } of side === "client" ? decoder.fromClient(chunk) : decoder.fromServer(chunk)) {
        messages.push([side, size, message.kind ?? message.awaits]);
        const call = message.call && { ...message.call, input: message.call.input() };
        if (call) calls.push(call);
        if (side === "client" && message.awaits !== "nothing") owed.push(call);
        if (message.kind === "reply") Object.assign(owed.shift() ?? {}, message.result());
      }
    }
  }
  return { protocol: decoder.protocol, messages, calls, owed };
}

function cutter(sizes) {
  let next = 0;
  return (bytes) => {
    const chunks = [];
    for (let at = 0; at < bytes.length;) chunks.push(bytes.subarray(at, (at += sizes[next++ % sizes.length])));
    return chunks;
  };
}

const total = (sizes) => sizes.reduce((sum, size) => sum + size, 0);
const callsOf = (client) => decode(conversations[client]).calls;
const called = (client, text) => callsOf(client).filter(({ input }) => JSON.stringify(input).includes(text));

describe.each([
  ["pg", "postgres"],
  ["postgres.js", "postgres"],
  ["ioredis", "redis"],
  ["node-redis", "redis"],
  ["mysql2", "mysql"],
  ["mongodb", "mongodb"],
  ["http", "http"],
  ["ws", "http"],
])("a conversation of %s", (client, protocol) => {
  const turns = conversations[client];

  test("is recognised, each byte is in one message, and each request gets its reply", () => {
    const whole = decode(turns);
    expect([whole.protocol, whole.owed]).toEqual([protocol, []]);
    expect(total(whole.messages.map(([, size]) => size))).toBe(total(turns.map(([, bytes]) => bytes.length)));
  });

  test("gives the same messages however it is split", () => {
    const whole = decode(turns);
    const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
    const holds = (each) => void expect(decode(turns, cutter(each))).toEqual(whole);
    fc.assert(fc.property(sizes, holds), { seed, numRuns: 25, examples: [[[1]]] });
  });

  test("with any byte changed, never makes the decoder throw or invent bytes", () => {
    const holds = (turn, at, byte) => {
      const changed = turns.map(([side, bytes]) => [side, Buffer.from(bytes)]);
      const [, bytes] = changed[turn % turns.length];
      bytes[at % bytes.length] = byte;
      const decoder = new Decoder();
      const framed = changed.flatMap(([side, each]) =>
        side === "client" ? decoder.fromClient(each) : decoder.fromServer(each),
      );
      return total(framed.map(({ size }) => size)) <= total(turns.map(([, each]) => each.length));
    };
    fc.assert(fc.property(fc.nat(), fc.nat(), fc.nat(255), holds), { seed, numRuns: 100 });
  });
});

test("PostgreSQL's statements have their parameters, rows and outcomes, and set-up is chatter", () => {
  expect(called("pg", "VALUES ($1")).toMatchObject([
    {
      name: "postgres.query",
      subject: "INSERT t",
      access: [{ resource: "postgres:t", writes: true }],
      input: ["INSERT INTO t VALUES ($1, $2, $3)", ["1", "é", '{"a":1}']],
      output: { command: "INSERT", rowCount: 1 },
    },
  ]);
  expect(called("pg", "ORDER BY")[0].output.rows).toEqual([{ id: 1, s: "é", j: { a: 1 }, b: true }]);
  expect(["caller_id", "1/0", "pg_terminate"].map((text) => called("pg", text)[0].outcome)).toEqual([
    "refused",
    "error",
    "unknown",
  ]);
  expect([called("pg", "TIME ZONE"), called("postgres.js", "pg_type")]).toEqual([[], []]);
});

test("a prepared statement is recorded alike the first time and later", () => {
  expect(called("postgres.js", "SELECT id").map(({ input, output }) => [input, output.rows])).toEqual([
    [["SELECT id FROM t WHERE id = $1", ["1"]], [{ id: 1 }]],
    [["SELECT id FROM t WHERE id = $1", ["2"]], [{ id: 2 }]],
  ]);
  const [byText, byHash] = called("ioredis", "error_reply");
  expect([byHash, byHash.outcome]).toEqual([byText, "error"]);
});

test("Redis's transaction is one call, and its messages are pushes in both versions of RESP", () => {
  expect(called("ioredis", "incr")).toMatchObject([
    {
      name: "redis.exec",
      input: [
        ["incr", "n"],
        ["get", "n"],
      ],
      output: [1, "1"],
    },
  ]);
  expect(callsOf("ioredis").find(({ name }) => name === "redis.lpush")).toMatchObject({
    outcome: "refused",
    error: { code: "WRONGTYPE" },
  });
  for (const client of ["ioredis", "node-redis"]) {
    expect(callsOf(client).filter(({ name }) => name === "redis.message")).toMatchObject([{ input: ["a", "hi"] }]);
  }
  expect(
    callsOf("node-redis")
      .slice(0, 5)
      .map(({ output }) => output),
  ).toEqual([1, { a: "1" }, 1, 1.5, null]);
});

test("MySQL's binary and text rows read alike", () => {
  expect(called("mysql2", "VALUES (?")).toMatchObject([
    { input: [expect.any(String), [1, "é", "2020-01-02 03:04:05"]], output: { affectedRows: 1 } },
    { input: [expect.any(String), [1, null, null]], outcome: "refused", error: { errno: 1062 } },
  ]);
  const rows = [
    { id: 1, s: "é" },
    { id: 2, s: null },
  ];
  expect(called("mysql2", "SELECT")).toMatchObject([{ output: { rows } }, { outcome: "error" }, { output: { rows } }]);
});

test("MongoDB's commands leave out their sessions, and a write that did a part is an error", () => {
  expect(callsOf("mongodb").map(({ name, outcome }) => `${name} ${outcome}`)).toEqual([
    "mongodb.delete ok",
    "mongodb.insert ok",
    "mongodb.insert refused",
    "mongodb.insert error",
    "mongodb.find ok",
  ]);
  expect(callsOf("mongodb")[1].input).toEqual([
    { insert: "t", documents: [{ _id: 1, n: 1 }], ordered: true, $db: "test" },
  ]);
});

test("HTTP's bodies are whole and inflated, as are WebSocket's messages", () => {
  expect(callsOf("http").map(({ input: [sent], output }) => [sent.body ?? sent, output?.body])).toEqual([
    ["lamp", "ab"],
    ["", ""],
    ["", "small"],
    ["", ""],
    ["data: 1\n\n", undefined],
    ["", undefined],
  ]);
  expect(callsOf("ws").map(({ input: [data] }) => data)).toEqual([
    ...Array(4).fill("hello there"),
    Buffer.of(255),
    Buffer.of(255),
  ]);
});

test("credentials in a handshake are in no call", () => {
  const command = (...words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`;
  const handshakes = [
    command("AUTH", "opensesame") + command("HELLO", "3", "AUTH", "default", "opensesame"),
    "GET /?key=opensesame HTTP/1.1\r\nupgrade: websocket\r\n\r\n",
    "LOGIN opensesame\n",
  ];
  for (const text of handshakes) expect(JSON.stringify(decode([["client", text]]).calls)).not.toContain("opensesame");
});

test("an unknown protocol, and the rest of a stream that stops parsing, go write by write", () => {
  const sizesOf = (...texts) =>
    decode(texts.map((text) => ["client", text])).calls.map(({ name, input }) => [name, ...input]);
  expect(sizesOf("hello\n", "more")).toEqual([
    ["tcp.write", { bytes: 6 }],
    ["tcp.write", { bytes: 4 }],
  ]);
  expect(sizesOf("*1\r\n$6\r\nDBSIZE\r\n*1\r\n$x", "y\r\n", "z")).toEqual([
    ["redis.dbsize"],
    ["tcp.write", { bytes: 9 }],
    ["tcp.write", { bytes: 1 }],
  ]);
  expect(decode([["server", "220 mail\r\n"]]).calls).toMatchObject([{ name: "tcp.read" }]);
});
