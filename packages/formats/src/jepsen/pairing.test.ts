import { expect, test } from "vitest";
import { reader } from "../fixtures/files.js";

/** Each row is a process, a type, a function, a value and any more fields. */
function read(rows, options) {
  const maps = rows.map((row) => row.replace(/^(\S+) (\S+) (\S+) (.*)/, "{:process $1 :type :$2 :f :$3 :value $4}\n"));
  return reader()(maps.join(""), options);
}
const eventsOf = (rows, options) => read(rows, options).run.events;
const places = (rows) => eventsOf(rows).map(({ actor, start, end }) => [actor, start, end]);

test("info and silence are unknown and never end, and fail is refused", () => {
  const rows = ["0 invoke write 1", "1 invoke write 2", "2 invoke read nil", "0 info write :timed-out"];
  expect(eventsOf([...rows, "1 fail write 2 :error [:busy 7]"])).toMatchObject([
    { outcome: "unknown", end: undefined, error: "timed-out", input: { f: "write", value: 1 }, source: "h:1" },
    { outcome: "refused", end: 4, error: ["busy", 7] },
    { outcome: "unknown", end: undefined },
  ]);
});

test("the nemesis gives faults, and fields that are not Jepsen's are kept beside an action", () => {
  expect(eventsOf([':nemesis info start {"n1" #{"n2"}}', '0 invoke read nil :node "n1"', "0 ok read 1"])).toMatchObject(
    [
      { kind: "fault", name: "start", actor: "nemesis", value: { n1: new Set(["n2"]) } },
      { kind: "action", output: 1, ambient: { node: "n1" } },
    ],
  );
});

test.each([
  [["0 ok read 1"], "h:1: process 0 completes a read that it did not invoke"],
  [["0 invoke read nil", "0 info read nil", "0 ok read 1"], "h:3: process 0 completes"],
  [["0 invoke read nil", "0 invoke write 1"], "h:2: process 0 invokes a write before its read from line 1"],
  [["0 invoke read nil", "0 ok write 1"], "h:2: this write is not the read of its invocation on line 1"],
  [["0 invoke cas [1 2]", "0 ok cas [1 3]"], "h:2: the value of this cas differs"],
  [["0 invoke get nil :key 1", "0 ok get 1 :key 2"], "h:2: the key of this get differs"],
  [["0 invoke read nil :time 5", "0 ok read 1 :time 4"], "h:2: this read has a time before"],
  [["0 invoke read nil :time 1", "0 ok read 1 :time 4", "0 invoke read nil :time 3"], "h:3: process 0 invokes"],
  [["0 invoke read nil", "0 okay read 1"], 'h:2: the operation has the type "okay"'],
  [["0 invoke read nil :time :noon"], "h:1: the time is neither"],
  [["0 invoke read [1 nil]", "1 invoke write 3"], "h:2: the value of this write is not [key value]"],
  [["0 invoke read [1 nil]", "0 ok read [2 3]"], "h:1: this read completes with another key"],
])("a history that cannot have happened is refused: %j", (rows, message) => {
  expect(() => read(rows)).toThrow(message);
});

test("equal timestamps are concurrent, even past what a double holds", () => {
  const rows = (a, b) => [
    "0 invoke write 1 :time 1700000000000000000",
    `0 ok write 1 :time 170000000000000000${a}`,
    `1 invoke read nil :time 170000000000000000${b}`,
  ];
  expect(places(rows(1, 1))).toEqual([
    ["0", 0, 1],
    ["1", 1, undefined],
  ]);
  expect(places(rows(1, 2))).toEqual([
    ["0", 0, 1],
    ["1", 2, undefined],
  ]);
});

test("times order a file that is not in their order, unless an index vouches for it", () => {
  const rows = ["0 invoke write 1 :time 2", "0 ok write 1 :time 9", "1 invoke read nil :time 1", "1 ok read 1 :time 5"];
  expect(places(rows)).toEqual([
    ["1", 0, 2],
    ["0", 1, 3],
  ]);
  expect(places(rows.map((row, at) => `${row} :index ${at}`))).toEqual([
    ["0", 0, 1],
    ["1", 2, 3],
  ]);
});

test("a file that is cut short may lack events from any time, if its lines are not in the order of their times", () => {
  const gapOf = (time) => {
    const first = "{:process 0 :type :invoke :f :read :time 5}\n{:process 0 :type :ok :f :read :value 1 :time 6}\n";
    return reader()(`${first}{:process 1 :type :invoke :f :read :time ${time}}\n{:process 2 :ty`).run.events.at(-1);
  };
  expect(gapOf(7)).toMatchObject({ name: "gap", start: 3 });
  expect(gapOf(1)).toMatchObject({ name: "gap", start: 0 });
});

test("times are milliseconds from the first, and a history without them says so", () => {
  const timed = read(["0 invoke read nil :time 5000000", "0 ok read 1 :time 7500000"]).run;
  expect(timed).toMatchObject({ clock: "real", events: [{ time: 0, endTime: 2.5 }] });
  expect(read(["0 invoke read nil"]).run.clock).toBe("none");
});

test("independent keys are taken out of the values", () => {
  const rows = ["0 invoke cas [7 [1 2]]", "1 invoke read [8 nil]", "1 ok read [8 3]", "2 invoke write [7 4]"];
  expect(eventsOf(rows).map(({ input, output }) => [input, output])).toEqual([
    [{ f: "cas", key: 7, value: [1, 2] }, undefined],
    [{ f: "read", key: 8, value: null }, 3],
    [{ f: "write", key: 7, value: 4 }, undefined],
  ]);
});

test("pairs that are plain values stay whole, unless the caller says that they are keyed", () => {
  const rows = ["0 invoke write [1 2]", "1 invoke read nil", "1 ok read [1 2]"];
  expect(eventsOf([...rows, "2 invoke cas [[1 2] [3 4]]"])[0].input).toEqual({ f: "write", value: [1, 2] });
  expect(eventsOf(["0 invoke cas [1 2]"])[0].input).toEqual({ f: "cas", value: [1, 2] });
  expect(eventsOf(rows, { independentKeys: true })[1]).toMatchObject({ input: { key: 1 }, output: 2 });
});

test("JSON may keep Jepsen's colons, use any letter case, name its clients and give dates", () => {
  const entries = [
    { Process: "web-1", ":type": ":invoke", F: "READ", time: "2024-01-01T01:00:00+01:00" },
    { process: "web-1", type: "OK", f: ":read", Value: "A", time: "2024-01-01T00:00:00.0015Z" },
  ];
  expect(reader()(JSON.stringify(entries)).run.events).toMatchObject([
    { name: "read", actor: "web-1", input: { f: "read", value: null }, output: "A", endTime: 1.5 },
  ]);
});

const twoCalls = (first, took, later) =>
  [0, later].flatMap((at, process) => [
    `${process} invoke write 1 :time ${first + at}`,
    `${process} ok write 1 :time ${first + at + took}`,
  ]);

test.each([
  ["milliseconds since 1970", twoCalls(1709632800000, 5, 600_000)],
  ["seconds since 1970", twoCalls(1709632800, 0.005, 600)],
  ["microseconds since 1970", twoCalls(1709632800000000, 500, 600e6)],
  ["Jepsen's nanoseconds, from 1.7 s", twoCalls(1709632800, 5e6, 600e9)],
  ["nanoseconds from 28 minutes", twoCalls(1709632800000, 5e6, 600e9)],
  ["nanoseconds from 0", twoCalls(0, 10, 600e9)],
])("ten minutes in %s are ten minutes", (_unit, rows) => {
  expect(read(rows).run).toMatchObject({ clock: "real", events: [{ time: 0 }, { time: 600_000 }] });
});

test.each([
  ["ms", twoCalls(12, 5, 600_000)],
  ["us", twoCalls(1709632800000000, 5000, 600e6)],
])("times that may be %s or nanoseconds measure nothing until the unit is given", (timeUnit, rows) => {
  expect(read(rows)).toMatchObject({ run: { clock: "none" }, notes: [expect.stringContaining("--time-unit")] });
  expect(read(rows, { timeUnit })).toMatchObject({
    run: { clock: "real", events: [{}, { time: 600_000 }] },
    notes: [],
  });
});

test("a set's members may come with no key before them, even where they look like a key and a value", () => {
  const adds = [7, 1].flatMap((member) => [`0 invoke add [7 ${member}]`, `0 ok add [7 ${member}]`]);
  const outputs = (...lists) =>
    eventsOf([...adds, ...lists.flatMap((list) => ["0 invoke read [7 nil]", `0 ok read ${list}`])])
      .slice(2)
      .map(({ output }) => output);
  expect(outputs("[1 7]", "[7 1]")).toEqual([
    [1, 7],
    [7, 1],
  ]);
  expect(outputs("[7 [1 7]]", "[7 8]")).toEqual([[1, 7], 8]);
  expect(() => outputs("[6 8]")).toThrow("completes with another key");
});
