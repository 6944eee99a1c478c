import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../testing/project.js";
import { dependenciesOf, differenceIn } from "./dependencies.js";

const manifest = (version, ...needs) =>
  JSON.stringify({ version, dependencies: Object.fromEntries(needs.map((name) => [name, "*"])) });

test("the installed versions are found as Node finds them: nested, hoisted above the project, and linked", () => {
  const folder = scratch({
    "app/package.json": manifest("0.0.0", "hoisted", "absent"),
    "app/node_modules/@scope/undeclared/package.json": manifest("1.0.0", "twice"),
    "app/node_modules/@scope/undeclared/node_modules/twice/package.json": manifest("2.0.0"),
    "node_modules/hoisted/package.json": manifest("3.0.0", "twice"),
    "node_modules/twice/package.json": manifest("1.0.0", "hoisted"),
    "node_modules/unused/package.json": manifest("9.0.0"),
    "store/node_modules/linked/package.json": manifest("4.0.0", "beside"),
    "store/node_modules/beside/package.json": manifest("5.0.0"),
  });
  mkdirSync(join(folder, "app/node_modules/.bin"));
  symlinkSync(join(folder, "store/node_modules/linked"), join(folder, "app/node_modules/linked"));
  expect(dependenciesOf(join(folder, "app"))).toEqual({
    "@scope/undeclared": "1.0.0",
    beside: "5.0.0",
    hoisted: "3.0.0",
    linked: "4.0.0",
    twice: "1.0.0 and 2.0.0",
  });
});

test("another version is a difference, and a package that one side lacks is none", () => {
  expect(differenceIn({ a: "1.0.0", linux: "1.0.0" }, { a: "1.0.0", darwin: "1.0.0" })).toBeUndefined();
  expect(differenceIn({ a: "1.0.0" }, { a: "1.0.1" })).toBe("its dependencies differ: it has a 1.0.0, not 1.0.1");
});
