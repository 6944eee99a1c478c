import { expect, test } from "vitest";
import { brokenIn, comparePrograms } from "./fixtures/differential.js";

test("a search reaches each order that plain Node gives, and breaks none that it guarantees", () =>
  comparePrograms(40, 15));

test.each([
  ["set timer a, set timer b, came timer b", "timer b overtook another"],
  ["set tick a, set stat b, came stat b", "stat b came before the queues were empty"],
  [
    "set timer a, set stat b, came stat b, set immediate c, came timer a",
    "timer a came between a callback of I/O and its immediate",
  ],
])("the check refuses: %s", (text, fault) => {
  const log = text.split(", ").map((entry) => entry.split(" "));
  expect(brokenIn(log.map(([what, kind, id]) => ({ what, kind, id })))).toBe(fault);
});
