import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../testing/project.js";
import { initProject } from "./init.js";

const contents = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

test("init keeps a project's own style, and a second time changes nothing", () => {
  const folder = scratch({ "package.json": '\uFEFF{\r\n\t"name": "é"\r\n}\r\n', ".gitignore": "é\r\ndist" });
  initProject(folder);
  const first = contents(folder);
  expect(first["package.json"]).toBe(
    '\uFEFF{\r\n\t"name": "é",\r\n\t"scripts": {\r\n\t\t"inquest": "inquest run"\r\n\t}\r\n}\r\n',
  );
  expect(first[".gitignore"]).toBe("é\r\ndist\r\nreceipts/runs/\r\n");
  expect(initProject(folder).map(({ added }) => added)).toEqual([false, false, false]);
  expect(contents(folder)).toEqual(first);
});

test("init overwrites nothing", () => {
  const files = {
    "package.json": '{"scripts":{"inquest":"mine"}}',
    ".gitignore": "/receipts\n",
    "counter.scenario.ts": "mine",
  };
  const folder = scratch(files);
  initProject(folder);
  expect(contents(folder)).toEqual(files);
});

test("init refuses a broken package.json before it writes anything", () => {
  const folder = scratch({ "package.json": "{ oops" });
  expect(() => initProject(folder)).toThrow(/package\.json: .*position 2/);
  expect(readdirSync(folder)).toEqual(["package.json"]);
});
