import { expect, test } from "vitest";
import { inquest, scratch } from "../../testing/project.js";

async function mutate(catalogue) {
  const { json } = await inquest([
    "mutate",
    `domains/self/${catalogue}`,
    "--json",
    "--seed",
    "1",
    "--jobs",
    "2",
    "--out",
    scratch(),
  ]);
  expect(json.baseline.verdict).toBe("PASS");
  return json.mutants;
}

const isSettled = ({ status }) => status === "killed" || status === "equivalent";
const described = ({ name, status, message }) => `${status}: ${name}: ${message}`;

test("each change that turns a FAIL or an INCONCLUSIVE into a PASS is killed", async () => {
  const mutants = await mutate("to-pass.catalogue.ts");
  expect(mutants.filter((each) => !isSettled(each)).map(described)).toEqual([]);
  expect(mutants.length).toBeGreaterThan(40);
});

test("each derived mutant of the oracle and the codec is killed, has a reason, or never ends", async () => {
  const mutants = await mutate("derived.catalogue.ts");
  const spins = ({ message }) => /it spins/.test(message);
  const isMismarked = ({ status, message }) => status === "killed" && message;
  expect(mutants.filter((each) => isMismarked(each) || !(isSettled(each) || spins(each))).map(described)).toEqual([]);
  expect(mutants.length).toBeGreaterThan(1000);
}, 900_000);
