import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../../../testing/project.js";
import { programs } from "../fixtures/programs.js";
import { checkRestores } from "../fixtures/restores.js";
import { openFolder } from "./folder.js";

const look = (root) =>
  fs
    .readdirSync(root)
    .sort()
    .map((name) => {
      const [path, stats] = [join(root, name), fs.lstatSync(join(root, name))];
      const content = stats.isDirectory()
        ? look(path)
        : stats.isFile()
          ? fs.readFileSync(path, "utf8")
          : fs.readlinkSync(path);
      return [name, stats.mode, content];
    });

test("a folder returns to any checkpoint, even after a write of the same size in the same instant", async () => {
  const store = openFolder(programs(), "DATA", scratch({ a: "0", "b/a": "0" }));
  const path = fc.constantFrom("a", "b", "b/a", "b/b", "c").map((name) => join(store.address(), name));
  const changes = fc.oneof(
    fc.tuple(fc.constant("writeFileSync"), path, fc.constantFrom("0", "1", "2")),
    fc.tuple(fc.constantFrom("mkdirSync", "rmSync"), path, fc.constant({ recursive: true })),
    fc.tuple(fc.constantFrom("renameSync", "linkSync"), path, path),
    fc.tuple(fc.constant("symlinkSync"), fc.constantFrom("x", "y"), path),
    fc.tuple(fc.constant("chmodSync"), path, fc.constantFrom(0o700, 0o755)),
  );
  const apply = ([name, ...args]) => (async () => fs[name](...args))().catch(() => undefined);
  await checkRestores(store, changes, apply, () => look(store.address()), 60);
});

test("a write to the copy of a folder cannot reach the original through a link", async () => {
  const outside = scratch({ "data.json": "mine" });
  const source = scratch();
  fs.symlinkSync(outside, join(source, "linked"));
  fs.symlinkSync(source, join(source, "loop"));
  fs.symlinkSync("nowhere", join(source, "broken"));
  const store = openFolder(programs(), "DATA", source);
  fs.writeFileSync(join(store.address(), "linked/data.json"), "changed");
  expect(fs.readFileSync(join(outside, "data.json"), "utf8")).toBe("mine");
  expect((await store.contents())[0].rows).toEqual([{ path: "linked/data.json", content: "changed" }]);
});

test("a reset leaves alone the files that were not written", async () => {
  const store = openFolder(programs(), "DATA", scratch({ kept: "1", written: "1" }));
  const changedAt = () => fs.statSync(join(store.address(), "kept"), { bigint: true }).ctimeNs;
  const [state, before] = [await store.checkpoint(), changedAt()];
  await new Promise((resolve) => setTimeout(resolve, 30));
  fs.writeFileSync(join(store.address(), "written"), "2");
  await store.restore(state);
  expect(changedAt()).toBe(before);
});
