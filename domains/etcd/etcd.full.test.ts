import { expect, test } from "vitest";
import { inquest, scratch } from "../../testing/project.js";

test("the catalogue's mutants are all killed", async () => {
  const { json, stdout } = await inquest(["mutate", "domains/etcd/etcd.catalogue.ts", "--json", "--out", scratch()]);
  expect(
    json.mutants.map(({ status }) => status),
    stdout,
  ).toEqual(Array(4).fill("killed"));
});
