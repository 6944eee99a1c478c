import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../../testing/project.js";
import { proseOf } from "./markdown.js";
import { missingPaths } from "./paths.js";
import { rowsOf } from "./rows.js";

const HEAD = "| Invariant | Guarantee | Proof |\n|---|---|---|\n";

function read(content) {
  const path = join(scratch({ "I.md": content }), "I.md");
  return rowsOf("I.md", proseOf(path)).map(({ invariant, citations }) => [
    invariant,
    ...citations.map((each) => `${each.path}::${each.name}`),
  ]);
}

test.each([
  ["code spans", "`a.ts::one`, `b.ts::two, three`", ["a.ts::one", "b.ts::two, three"]],
  ["line breaks", "a.ts::one<br>b.ts::two<br/>", ["a.ts::one", "b.ts::two"]],
  [
    "bare proofs",
    "a.ts::one, two; __tests__/b.ts::three and c.ts::four",
    ["a.ts::one, two", "__tests__/b.ts::three", "c.ts::four"],
  ],
  ["escaped pipes", "`a.ts::x \\| y` b.ts::p \\| q", ["a.ts::x | y", "b.ts::p | q"]],
  ["a pipe that should have been escaped", "`a.ts::x || y`", ["a.ts::x || y"]],
  ["a link", "[`a.ts::one`](a.ts) (see `helper()`)", ["a.ts::one"]],
  [
    "backticks and tags in a title",
    "``a.ts::uses `act` <twice>`` <code>b.ts::x &amp; y</code>",
    ["a.ts::uses `act` <twice>", "b.ts::x & y"],
  ],
  ["a cell too many", "`a.ts::one` | `b.ts::two`", ["a.ts::one", "b.ts::two"]],
  ["a file with no name", "`a.test.ts`", ["a.test.ts::"]],
  [
    "a proof that lacks its mark",
    "`a.ts::one`, `b.test.ts:two`, `c.test.ts > three`",
    ["a.ts::one", "b.test.ts::", "c.test.ts::"],
  ],
  ["words alone", "TODO", []],
])("a proof cell with %s", (_title, cell, proofs) => {
  expect(read(`${HEAD}| **i** | g | ${cell} |`)).toEqual([["i", ...proofs]]);
});

test("a table reads the same however it is laid out and saved", () => {
  const layouts = fc.record({
    columns: fc.shuffledSubarray(["Invariant", "Guarantee", "Proof", "Owner"], { minLength: 4 }),
    recase: fc.constantFrom(
      String,
      (title) => title.toUpperCase(),
      (title) => `**${title.toLowerCase()}s**`,
    ),
    edge: fc.constantFrom("|", ""),
    end: fc.constantFrom("\n", "\r\n", "\r", "  \n\n", "\n> "),
    save: fc.constantFrom(
      String,
      (text) => `\uFEFF${text}`,
      (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
    ),
  });
  const property = fc.property(layouts, ({ columns, recase, edge, end, save }) => {
    const line = (cell) => `${edge} ${columns.map(cell).join(" | ")} ${edge}`;
    const row = (n) => line((title) => ({ Invariant: `é${n}`, Proof: `\`a.ts::${n}\`` })[title] ?? "x \\| y");
    const table = (...rows) => [line(recase), line(() => ":--"), ...rows.map(row)];
    const example = ["```", ...table(8), "```", "<!--", ...table(9), "-->"];
    const text = [
      ...table(1, 2),
      "",
      "Prose.",
      "",
      "| other | table |",
      "|-|-|",
      "| a | b |",
      "",
      ...example,
      ...table(3),
    ].join(end);
    expect(read(save(text))).toEqual([1, 2, 3].map((n) => [`é${n}`, `a.ts::${n}`]));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test.each([
  ["a rule", "|---|---|---|"],
  ["a row of dashes", "| - | - | - |"],
  ["a heading", "\n## More\n"],
  ["prose", "\nEither `a | b` or `c.ts::d`."],
  ["the header again", HEAD],
])("%s between rows hides none of them", (_title, between) => {
  const text = `${HEAD}| a | g | a.ts::1 |\n| b | g | TODO |\n${between}\n| c | g | a.ts::3 |`;
  expect(read(text)).toEqual([["a", "a.ts::1"], ["b"], ["c", "a.ts::3"]]);
});

test.each([
  ["# Nothing", "no table"],
  [HEAD, "no rows"],
  ["| Invariant | Guarantee | Prof |\n|-|-|-|\n| a | b | c |", "I.md:1: this table has no Proof column"],
])("%j is bad input", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("a path that is gone is found in the ledger and in the docs that it links", () => {
  const root = scratch({
    "I.md":
      "See [the doc](docs/a%20b.md#top), [gone](gone.md), <https://example.com/x.md> and `src/here.ts:3`, `src/gone.ts`.",
    "docs/a b.md":
      "`here.ts`, `lost.ts`, `Node.js`, `inquest/vitest`, `*.scenario.ts`, and/or\n\nsrc/old.ts.\n```\nsrc/example.ts\n```",
    "src/here.ts": "",
  });
  const ledger = join(root, "I.md");
  const found = missingPaths(root, ledger, proseOf(ledger)).map(({ line, path }) => `${line} ${path}`);
  expect(found).toEqual(["1 gone.md", "1 src/gone.ts", "1 lost.ts", "3 src/old.ts"]);
});
