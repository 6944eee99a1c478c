import { constants } from "node:fs";
import { observations, sometimes } from "#oracle";
import { expect, test } from "vitest";
import { explore } from "../../../testing/explore.js";
import { files, http, proxy, spawn } from "./index.js";

const once = (setup, a = () => undefined) =>
  explore({ setup, actors: { a }, claims: { seen: sometimes(observations("seen")) } }, { runs: 1 });

test.each([
  ["files", (world) => files(world, "x", { fault: ["crash"] })],
  ["http", (world) => http(world, "x", () => undefined, { fault: ["reject"] })],
  ["spawn", (world) => spawn(world, "x", "true", [], { fault: ["crash"] })],
  ["proxy", (world) => proxy(world, "x", 1, { fault: ["reset"] })],
])("%s refuses an option that it does not know", async (driver, setup) => {
  await expect(once(setup)).rejects.toThrow(`${driver}("x"): "fault" is not one of`);
});

test("a file method that is not offered is bad input, and no failure of the code that calls it", async () => {
  const copying = once(
    (world) => files(world, "disk"),
    ({ system: { fs } }) => {
      expect(fs.constants).toBe(constants);
      return fs.cp("a", "b");
    },
  );
  await expect(copying).rejects.toThrow("has no cp()");
});
