import { expect, test } from "vitest";
import { runOf } from "#evidence";
import { call } from "../fixtures/races.js";
import { Tape } from "../fixtures/receipts.js";
import { differenceOf } from "./difference.js";

function sending(...statements) {
  const tape = new Tape();
  for (const text of statements) call(tape, "ann", "postgres.query", [text, []], { rows: [] }).io = true;
  return runOf(tape.events);
}

test("a statement from a client that nobody wrapped differs by its words, and not by the ids in it", () => {
  const parent = sending("INSERT INTO t VALUES ('5f1c')", "SELECT n FROM t");
  const { steps, changes } = differenceOf(parent, sending("INSERT INTO t VALUES ('a07e')", "SELECT m FROM t"));
  expect(steps.map(({ id }) => id)).toEqual([1, 1]);
  expect(changes.map(({ title, sides }) => [title, ...sides.map(([, change]) => change)])).toEqual([
    ["Statement", "n", "m"],
  ]);
});
