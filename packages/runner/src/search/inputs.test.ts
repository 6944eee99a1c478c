import fc from "fast-check";
import { expect, test } from "vitest";
import { evidenceDigest } from "#evidence";
import { inSession, overStore, refined } from "./fixtures/searches.js";
import { replay } from "./replay.js";

const command = (kind) => fc.constant({ check: () => true, run: (_model, ran) => void ran.push(kind) });
const commands = () => fc.commands(["a", "b", "c", "bad"].map(command), { size: "+1" });

function kindsOf(list) {
  const ran = [];
  fc.modelRun(() => ({ model: {}, real: ran }), list);
  return ran.join();
}

test.each([
  ["alone", commands(), (list) => [list], ["bad"]],
  [
    "in a record",
    fc.record({ one: commands(), n: fc.nat(), two: commands() }),
    (it) => [it.one, it.two],
    ["bad", "bad"],
  ],
  ["mapped to an array", commands().map((list) => [...list]), (list) => [list], ["bad"]],
])("fc.commands %s shrinks to the commands that matter, and replays", async (_title, input, listsOf, smallest) => {
  const run = ({ input: given, observe }) => observe("ran", listsOf(given).map(kindsOf));
  const holds = (_data, given) => !listsOf(given).every((list) => kindsOf(list).includes("bad"));
  const made = overStore({ run }, { input, holds });
  const ranIn = ({ events }) => events.find(({ name }) => name === "ran").value;
  for (const seed of [1, 2, 3]) {
    const { found, shrunk } = await refined(made, { seed });
    expect(ranIn(found)).not.toEqual(smallest);
    expect(ranIn(shrunk.run)).toEqual(smallest);
    const { findings } = await inSession((session) => replay(session, made, { runs: [shrunk.run], failed: true }));
    expect(evidenceDigest(findings.tally.failed)).toBe(evidenceDigest(shrunk.run));
  }
});
