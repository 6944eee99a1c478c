import { expect, test } from "vitest";
import { always, observations } from "#oracle";
import { scenario } from "#runner";
import { scenariosIn } from "./exported.js";

const make = (name) =>
  scenario({ name, setup() {}, actors: { a() {} }, claims: { any: always(observations(), () => true) } });

test("scenarios are found in any group, once each, in the order of their definition", () => {
  const [a, b, c, d, e] = [..."abcde"].map(make);
  const group = {
    nested: { c },
    a,
    get trap() {
      throw new Error("a getter was read");
    },
  };
  const exports = { all: [[e], [[b]]], group, byName: new Map([["d", new Set([d])]]), a };
  Object.assign(group, { cycle: group });
  expect([...scenariosIn(exports, "f")].map(([name, [exportName]]) => `${name} ${exportName}`)).toEqual([
    "a a",
    "b all",
    "c group",
    "d byName",
    "e all",
  ]);
});

test("two of one name are refused, however deep", () => {
  expect(() => scenariosIn({ a: make("x"), more: { list: [make("x")] } }, "f")).toThrow(
    'f: two scenarios are named "x"',
  );
});
