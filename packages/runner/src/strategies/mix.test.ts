import { expect, test } from "vitest";
import { always, observations } from "#oracle";
import { explore } from "../../../../testing/explore.js";

test("within one actor, the start of one branch meets the end of another", async () => {
  const found = await explore(
    {
      setup: (world) => world.control("io", async () => undefined),
      actors: {
        async test({ system: io, observe }) {
          let written = 0;
          async function write() {
            for (; written < 30; written++) await io();
          }
          async function read() {
            for (let made = 0; made < 4; made++) await io();
            const before = written;
            await io();
            observe("is torn", before >= 20 && before < 25 && written > before && written < 28);
          }
          await Promise.all([write(), read()]);
        },
      },
      claims: { whole: always(observations("is torn"), ({ value }) => !value) },
    },
    { runs: 300, shrink: false },
  );
  expect(found.verdict).toBe("FAIL");
});
