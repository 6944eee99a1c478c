import { rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../testing/project.js";
import { findFiles, RECEIPT_FILES } from "./find-files.js";

function finder(...files) {
  const root = scratch(Object.fromEntries(files.map((file) => [file, ""])));
  const find = (...paths) =>
    findFiles(
      paths.map((path) => join(root, path)),
      RECEIPT_FILES,
    ).map((file) => relative(root, file));
  return { root, find };
}

test("arguments keep their order, a folder is sorted, and each file comes once", () => {
  const { find } = finder("z.bin", "a/2.receipt", "a/1.receipt", "a/deep/3.receipt", "a/notes.txt");
  expect(find("z.bin", "a/2.receipt", "a")).toEqual(["z.bin", "a/2.receipt", "a/1.receipt", "a/deep/3.receipt"]);
});

test("installed, built and hidden folders are searched only when named", () => {
  const { find } = finder("1.receipt", "node_modules/2.receipt", "dist/3.receipt", ".git/4.receipt");
  expect(find(".")).toEqual(["1.receipt"]);
  expect(find("dist", ".git")).toEqual(["dist/3.receipt", ".git/4.receipt"]);
});

test("links are followed, and loops and dead links do no harm", () => {
  const { root, find } = finder("a/1.receipt", "b/2.receipt");
  const links = { "a/b": "../b", "a/up": ".", "a/dead.receipt": "gone", "a/self.receipt": "self.receipt" };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(root, link));
  expect(find("a")).toEqual(["a/1.receipt", "a/b/2.receipt"]);
});

test("a missing path and a folder with nothing wanted are bad input", () => {
  const { find } = finder("a/notes.txt", "1.receipt");
  const bad = (words) => expect.objectContaining({ name: "BadInput", message: expect.stringContaining(words) });
  expect(() => find("gone")).toThrow(bad("gone: no such file or folder"));
  expect(() => find("1.receipt", "a")).toThrow(bad("a: this folder holds no *.receipt file"));
});

test("a file or a folder that goes during the search is passed over", () => {
  const folder = scratch({ "a.txt": "", "b/c.txt": "", "d.txt": "", "e.txt": "" });
  const matches = () => ["b", "d.txt"].every((name) => !rmSync(join(folder, name), { recursive: true, force: true }));
  expect(findFiles([folder], { what: "file", matches })).toEqual([join(folder, "a.txt"), join(folder, "e.txt")]);
});
