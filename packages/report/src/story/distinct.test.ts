import fc from "fast-check";
import { expect, test } from "vitest";
import { call, select } from "../fixtures/races.js";
import { Tape } from "../fixtures/receipts.js";
import { distinctLabels } from "./distinct.js";
import { labelOf, outcomeOf } from "./label.js";

const made = (name, input, output) => call(new Tape(), "a", name, input, output);

test.each([
  ["db.query", [select("products", '"id" = $1'), [7]], "SELECT … FROM products WHERE products.id = $1 [7]"],
  ["db.query", [{ text: "select 'a  -- b'\n  /* why */ from t;", values: [] }], "select 'a  -- b' from t"],
  ["db.insert", ["insert into t values (1)"], "db.insert: insert into t values (1)"],
  ["log.send", ["update the docs"], 'log.send("update the docs")'],
  ["search.query", ["cats"], 'search.query("cats")'],
])("%s is labelled as SQL only if it is", (name, input, label) => expect(labelOf(made(name, input), 60)).toBe(label));

test.each([
  [{ rows: [{ n: 1 }], rowCount: 1 }, "→ { n: 1 }"],
  [{ rows: [1, 2] }, "→ 2 rows: [1, 2]"],
  [{ rows: [], rowCount: 3 }, "→ 3 rows"],
  [{ rows: [], rowCount: null }, "→ ok"],
])("a statement's result is its rows", (output, text) =>
  expect(outcomeOf(made("db.query", ["SELECT 1"], output), 60)).toBe(text),
);

test("two calls that differ anywhere get different labels", () => {
  const property = fc.property(fc.nat(600), fc.nat(600), fc.constantFrom("db.query", "send"), (before, after, name) => {
    const events = ["one", "two"].map((word) =>
      made(name, [`SELECT ${"a".repeat(before)}${word}${"b".repeat(after)}`]),
    );
    const labels = [...distinctLabels(events, 60).values()];
    expect(labels[0]).not.toBe(labels[1]);
    expect(labels[0].length).toBeLessThan(120);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
