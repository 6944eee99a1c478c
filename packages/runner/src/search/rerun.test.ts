import { expect, test } from "vitest";
import { Plain } from "../strategies/plain.js";
import { inSession, overStore, writers } from "./fixtures/searches.js";
import { inputsOf } from "./inputs.js";
import { rerun } from "./rerun.js";

test.each([0, 1])("a run replays though `setup` sets a timer in use %i of a client alone", async (use) => {
  let uses = 0;
  const { setup } = overStore(writers(1));
  const actors = { sleeper: () => new Promise((resolve) => setTimeout(resolve, 10)) };
  const made = overStore(actors, {
    setup: (world) => (uses++ === use && setTimeout(() => undefined, 5), setup(world)),
  });
  const input = (await inputsOf(made)).draw(1, 0);
  await inSession(async (session) => {
    const { run } = await session.trial(made, { ...input.forRun(), strategy: new Plain(), sources: false });
    const again = await rerun(session, made, input, run);
    expect([run, again.run][use].schedule.map(({ actor }) => actor)).toContain("world");
    expect(again.divergence).toBeUndefined();
  });
});
