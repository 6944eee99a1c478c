import { runOf } from "#evidence";
import { expect, it } from "vitest";
import { actions } from "../selectors.js";
import { HARD, hardPair } from "./fixtures/hard.js";
import { op, simulate } from "./fixtures/histories.js";
import { linearizable } from "./linearizable.js";
import { models } from "./models.js";

const OPERATIONS = 2000;

it.each(Object.entries(HARD))("decides %s within a budget that grows with its length", (_name, workload) => {
  const { good, bad, culprit } = hardPair(workload, OPERATIONS);
  const claim = linearizable(actions(), models[workload.model], { budget: 1000 * OPERATIONS });
  expect(claim.judge(runOf(good)).verdict).toBe("PASS");
  expect(claim.judge(runOf(bad))).toMatchObject({ verdict: "FAIL", cites: [culprit] });
});

it("does not keep an easy failure waiting for a hard key", () => {
  // Subset sum: no choice of even amounts gives an odd total.
  const adds = Array.from({ length: 40 }, (_, id) =>
    op(id, { f: "add", key: "hard", value: 2 * (id - 20) ** 3 }, null, 0, 1),
  );
  const hard = [...adds, op(40, { f: "read", key: "hard" }, 1, 0, 1)];
  const claim = linearizable(actions(), models.counter, { budget: 50_000 });
  expect(claim.judge(runOf(hard)).reason).toBe("budget");
  expect(claim.judge(runOf([...hard, op(41, { f: "read", key: "easy" }, 1, 2, 3)]))).toMatchObject({
    verdict: "FAIL",
    cites: [41],
  });
});

it("takes a few steps for each operation of a long history", () => {
  const history = simulate({ model: "cas-register", operations: 30_000, clients: 10, values: 5 });
  expect(
    linearizable(actions(), models.casRegister, { budget: 30 * history.length }).judge(runOf(history)).verdict,
  ).toBe("PASS");
});
