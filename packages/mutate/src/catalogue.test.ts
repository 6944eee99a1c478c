import { expect, test } from "vitest";
import { always, observations } from "#oracle";
import { scenario } from "#runner";
import { scratch } from "../../../testing/project.js";
import { catalogue, DEFINITION } from "./catalogue.js";
import { planMutants } from "./plan.js";

const scenarios = [
  scenario({ name: "s", setup() {}, actors: { a() {} }, claims: { c: always(observations(), () => true) } }),
];
const mutant = { name: "m", file: "./a.ts", find: "1", replace: "" };

test.each([
  [undefined, "a catalogue must be an object"],
  [{ scenarios: [], mutants: [mutant] }, "at least one scenario"],
  [{ scenarios: [{}], mutants: [mutant] }, "scenarios[0] was not made by scenario()"],
  [{ scenarios }, "needs mutants, or files"],
  [{ scenarios, generate: "./a.ts" }, "generate must be a list"],
  [{ scenarios, generate: ["./a.ts"], operators: ["await"] }, 'there is no operator "await"'],
  [{ scenarios, mutants: [mutant, mutant] }, 'two mutants are named "m"'],
  [{ scenarios, mutants: [{ ...mutant, killedby: "c" }] }, 'mutant "m": "killedby" is not one of'],
  [{ scenarios, mutants: [{ ...mutant, find: /1/ }] }, "find must be text"],
  [{ scenarios, mutants: [{ ...mutant, replace: "1" }] }, "find and replace are the same"],
  [{ scenarios, mutants: [{ ...mutant, equivalent: true }] }, "equivalent must be text"],
  [
    { scenarios, generate: ["./a.ts"], equivalent: [{ file: "./a.ts", find: "1", reason: " " }] },
    "reason must be text",
  ],
])("a catalogue that cannot be right is refused: %#", (definition, message) => {
  expect(() => catalogue(definition)).toThrow(message);
});

const plan = (files, listing) =>
  planMutants(scratch(files), "test/a.catalogue.ts", catalogue({ scenarios, ...listing })[DEFINITION]).mutants;

test("a mutant is stale unless its text stands in one place of a file in the project", () => {
  const places = [
    ["../a.ts", "b;\nc"],
    ["../a.ts", "d"],
    ["../a.ts", "a"],
    ["./a.ts", "a"],
    ["../../a.ts", "a"],
  ];
  const mutants = places.map(([file, find], at) => ({ name: `${at}`, file, find, replace: "" }));
  expect(plan({ "a.ts": "\uFEFFa;\r\nb;\r\nc + a;" }, { mutants }).map(({ stale }) => stale)).toEqual([
    undefined,
    "its text is not in a.ts",
    "its text stands in 2 places in a.ts, at lines 1, 3",
    expect.stringContaining("test/a.ts, which is not in the project"),
    expect.stringContaining("which is outside the project"),
  ]);
});

test("a folder gives the mutants of its source files, each of which names its own occurrence", () => {
  const files = {
    "src/a.ts": "// é😀\nlet a = [!b, !b];",
    "src/a.test.ts": "!c;",
    "src/a.d.ts": "",
    "src/notes.md": "",
  };
  expect(plan(files, { generate: ["../src"], operators: ["unary"] }).map(({ mutation }) => mutation)).toEqual([
    { name: "src/a.ts:2:10 unary: !b → b", file: "src/a.ts", find: "!b", replace: "b", occurrence: 0 },
    { name: "src/a.ts:2:14 unary: !b → b", file: "src/a.ts", find: "!b", replace: "b", occurrence: 1 },
  ]);
});

test("a file that gives no mutants is bad input", () => {
  expect(() => plan({ "a.ts": "let a;\nlet (" }, { generate: ["../a.ts"] })).toThrow(/^a\.ts:2:\d+: syntax error/);
  expect(() => plan({ "a.ts": "type A = 1;" }, { generate: ["../a.ts"] })).toThrow(
    "no mutant can be derived from a.ts",
  );
  expect(() => plan({}, { generate: ["../a.ts"] })).toThrow("a.ts: no such file");
});

test("an equivalent mark covers the mutants that lie within its text, and is stale if there are none", () => {
  const equivalent = [
    { file: "../a.ts", find: "a < b", replace: "a <= b", reason: "why" },
    { file: "../a.ts", find: "c < d", operator: "logical", reason: "why not" },
  ];
  const mutants = plan({ "a.ts": "let x = a < b, y = c < d;" }, { generate: ["../a.ts"], equivalent });
  expect(mutants.map((each) => each.equivalent ?? each.stale)).toEqual([
    "why",
    undefined,
    undefined,
    undefined,
    "it covers no derived mutant",
  ]);
});
