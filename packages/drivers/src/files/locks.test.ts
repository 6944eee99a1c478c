import { expect, test } from "vitest";
import { always, faults, observations, sometimes } from "#oracle";
import { explore } from "../../../../testing/explore.js";
import { files } from "./files.js";

/** Each actor adds one to a counter, by way of a staging file. */
async function count(pathFor, options) {
  const add = ({ fs, locked }, name) =>
    locked(pathFor(name), async () => {
      await fs.writeFile(name, String(Number(await fs.readFile("count", "utf8")) + 1));
      await fs.rename(name, "count");
      return 1;
    }).catch(() => 0);
  const { verdicts } = await explore(
    {
      setup: (world) => files(world, "disk", { initial: { count: "0" }, ...options }),
      actors: Object.fromEntries(["a", "b", "c"].map((name) => [name, ({ system }) => add(system, name)])),
      async inspect({ system, results, observe }) {
        const added = Object.values(results).filter(Boolean).length;
        observe("lost", added - Number(await system.locked("lock", () => system.fs.readFile("count", "utf8"))));
      },
      claims: {
        exclusive: always(observations("lost"), ({ value }) => value <= 0),
        ...(options && { struck: sometimes(faults(), ({ target }) => target === "disk.unlock") }),
      },
    },
    { runs: 200 },
  );
  return verdicts;
}

test.each(["crash", "EIO"])("a lock excludes, and %s in its holder does not leave it stuck", async (fault) => {
  const verdicts = await count(() => "lock", { faults: [fault] });
  expect(verdicts).toEqual({ exclusive: "PASS holds", struck: "PASS holds", completes: "PASS holds" });
});

test("locks on different paths do not exclude each other", async () => {
  expect((await count((name) => `${name}.lock`)).exclusive).toMatch(/^FAIL/);
});
