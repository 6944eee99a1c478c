import { expect, test } from "vitest";
import { always, observations } from "#oracle";
import { explore } from "../../../testing/explore.js";

const session = (setup) =>
  explore(
    {
      setup,
      actors: { ann: ({ observe }) => observe("session", { user: "ann", token: "t0k3n-of-ann" }) },
      claims: {
        token: always(observations("session"), ({ value }) => value.token.endsWith("ann")),
        user: always(observations("session"), ({ value }) => value.user === "ann"),
      },
    },
    { runs: 1 },
  );

test("a claim that reads a credential is INCONCLUSIVE and points to reveal, and one beside it is unaffected", async () => {
  const found = await session(() => undefined);
  expect(found.verdicts).toMatchObject({ token: "INCONCLUSIVE redacted", user: "PASS holds" });
  expect(found.claims.find(({ name }) => name === "token").message).toContain("world.reveal");
  expect(JSON.stringify(found)).not.toContain("t0k3n");
});

test("world.reveal lets a claim read it", async () => {
  expect((await session((world) => world.reveal("token"))).verdicts.token).toBe("PASS holds");
});
