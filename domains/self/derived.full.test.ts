import { expect, test } from "vitest";
import { described, isSettled, mutantsOf } from "./mutants.js";

test("each derived mutant of the oracle and the codec is killed, has a reason, or never ends", async () => {
  const mutants = await mutantsOf("derived.catalogue.ts");
  const spins = ({ message }) => /it spins/.test(message);
  const isMismarked = ({ status, message }) => status === "killed" && message;
  expect(mutants.filter((each) => isMismarked(each) || !(isSettled(each) || spins(each))).map(described)).toEqual([]);
  expect(mutants.length).toBeGreaterThan(1000);
});
