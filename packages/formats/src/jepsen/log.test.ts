import { expect, test } from "vitest";
import { reader } from "../fixtures/files.js";

const said = (logger, message) => `2022-11-11 15:14:13,020{GMT}\tINFO\t[jepsen worker 1] ${logger}: ${message}\n`;
const op = (row) => said("jepsen.util", row.replaceAll(" ", "\t"));
const WRITE = op("0 :invoke :write 12") + op("0 :ok :write 12");

test("a whole log gives its operations, past set-up, stack traces and the checker's report", () => {
  const log = [
    "Compiling jepsen.etcd\n",
    said("jepsen.core", "Running test:\n {:concurrency 5\n :db nil}"),
    said("jepsen.util", "Waiting for the node"),
    op("0 :invoke :write 1"),
    said("jepsen.generator.interpreter", "Process 0 crashed\njava.net.SocketException: reset\n\tat a.b(C.java:1)"),
    said("jepsen.util", "0\t:info\t:write\t1\tindeterminate: Read timed out\nafter 5 s"),
    said("jepsen.util", ":nemesis\t:info\t:start\t[:isolated {n1 #<Node"),
    `\u001b[32m${op("1 :invoke :read nil")}\u001b[0m`,
    said("jepsen.util", "[ 1345013587 ] 1\t:ok\t:read\t1"),
    said("jepsen.core", "Run complete, writing"),
    "Linearizable prefix was:\n1\t:invoke\t:read\t1\nAnalysis invalid!",
  ];
  const { run, notes } = reader()(log.join(""));
  expect(run.events).toMatchObject([
    { name: "write", outcome: "unknown", error: "indeterminate: Read timed out", source: "h:6" },
    { kind: "fault", name: "start" },
    { name: "read", output: 1 },
  ]);
  expect([run.complete, notes]).toEqual([true, ["Lines of the log that are not operations: 13."]]);
});

test("the lines give the order, since a logger's stamp is only when it printed", () => {
  expect(reader()(WRITE + op("1 :invoke :read nil")).run.events).toMatchObject([{ start: 0, end: 1 }, { start: 2 }]);
});

test.each([
  "some stray words\n",
  op("0 :invoke :read"),
  op("0 :invoke :cas [1"),
  op("0 invoke :read nil"),
  said("jepsen.util", "0 :invoke :write 1 2"),
  said("jepsen.utl", "0\t:invoke\t:read\tnil"),
  op("0 :invoke :read nil").trimEnd() + op("1 :invoke :read nil"),
])("a damaged line is named: %j", (line) => {
  expect(() => reader()(WRITE + line + WRITE)).toThrow("h:3: ");
});

test("a last number with no line ending is a gap only if it may be the start of another value", () => {
  const ending = (value) => reader()(WRITE + op("1 :invoke :read nil") + op(`1 :ok :read ${value}`).trimEnd()).run;
  expect([1, 12, 3, "nil", "ni"].map((value) => ending(value).complete)).toEqual([false, true, true, true, false]);
});
