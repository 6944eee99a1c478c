import { expect, onTestFinished, test } from "vitest";
import { conclude } from "#oracle";
import { replay, searchWhole, Session, stagesIn } from "../../dist/packages/runner/src/index.js";
import { ROOT } from "../../testing/project.js";
import { races } from "./all.js";
import { scenarioOf } from "./races.scenario.js";

/** It fails in one order, and only by its fault. */
const NO_RACE = "charged twice";

test.each(races)("$name has a cause, and the claim holds when its passing run is replayed", async (race) => {
  const session = new Session({ root: ROOT, worker: 0, onIdle: () => () => undefined });
  onTestFinished(() => session.close());
  const scenario = scenarioOf(race, false);
  for (const seed of [1, 2, 3]) {
    const plan = { seed, strategy: "mix", from: 0, to: 5000 };
    const { claims, runs } = (await searchWhole(stagesIn(session, scenario), scenario, plan)).account;
    const { cause } = claims[0];
    expect(race.name === NO_RACE ? cause?.fault : cause?.race, `seed ${seed}`).toBeDefined();
    const { findings, divergence } = await replay(session, scenario, {
      runs: [runs[cause.passing.run]],
      failed: [],
    });
    expect([divergence, conclude(findings.tally).verdict]).toEqual([undefined, "PASS"]);
  }
});
