import { expect, test } from "vitest";
import { Plain } from "../strategies/plain.js";
import { inSession, overStore, writers } from "./fixtures/searches.js";
import { inputsOf } from "./inputs.js";
import { rerun } from "./rerun.js";

test("a run replays without a timer that a client set in `setup` on its first use alone", async () => {
  let uses = 0;
  const { setup } = overStore(writers(1));
  const actors = { sleeper: () => new Promise((resolve) => setTimeout(resolve, 10)) };
  const made = overStore(actors, { setup: (world) => (uses++ || setTimeout(() => undefined, 10), setup(world)) });
  const input = (await inputsOf(made)).draw(1, 0);
  await inSession(async (session) => {
    const { run } = await session.trial(made, { ...input.forRun(), strategy: new Plain(), sources: false });
    expect(run.schedule.map(({ actor }) => actor)).toContain("world");
    expect((await rerun(session, made, input, run)).divergence).toBeUndefined();
  });
});
