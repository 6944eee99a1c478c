import { expect, test } from "vitest";
import { described, isSettled, mutantsOf } from "./mutants.js";

test("each derived mutant of the oracle and the codec is killed, has a reason, or cannot run", async () => {
  const mutants = await mutantsOf("derived.catalogue.ts");
  const cannotRun = ({ message }) => /it spins|it does not load/.test(message);
  const isMismarked = ({ status, message }) => status === "killed" && message;
  expect(mutants.filter((each) => isMismarked(each) || !(isSettled(each) || cannotRun(each))).map(described)).toEqual(
    [],
  );
  expect(mutants.length).toBeGreaterThan(1000);
});
