import { expect, onTestFinished, test } from "vitest";
import { conclude } from "#oracle";
import { search, Session } from "../../dist/packages/runner/src/index.js";
import { ROOT } from "../../testing/project.js";
import { races } from "./all.js";
import { scenarioOf } from "./races.scenario.js";

test.each(races)("the default strategy finds $name on every seed, and passes its twin", async (race) => {
  const session = new Session({ root: ROOT, worker: 0, onIdle: () => () => undefined });
  onTestFinished(() => session.close());
  const verdictOf = async (repaired, seed) =>
    conclude((await search(session, scenarioOf(race, repaired), { seed, strategy: "mix", from: 0, to: 1000 })).tally)
      .verdict;
  for (let seed = 1; seed <= 21; seed++) expect([seed, await verdictOf(false, seed)]).toEqual([seed, "FAIL"]);
  expect(await verdictOf(true, 1)).toBe("PASS");
});
