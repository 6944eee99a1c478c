import { expect, test } from "vitest";
import { exitCodeOf, gate, worst } from "./index.js";

test("FAIL outranks INCONCLUSIVE, which outranks PASS", () => {
  expect(worst(["PASS", "FAIL", "INCONCLUSIVE"])).toBe("FAIL");
  expect(worst(["PASS", "INCONCLUSIVE"])).toBe("INCONCLUSIVE");
  expect(worst(["PASS", "PASS"])).toBe("PASS");
});

test("no verdicts, or one that is not known, is never PASS", () => {
  expect([worst([]), worst(["PASS", undefined]), exitCodeOf([])]).toEqual(["INCONCLUSIVE", "INCONCLUSIVE", 3]);
});

test.each([
  ["passes while the named claim fails", { known: "FAIL", other: "PASS" }, "PASS"],
  ["fails once the named claim passes", { known: "PASS", other: "PASS" }, "FAIL"],
  ["fails when another claim fails too", { known: "FAIL", other: "FAIL" }, "FAIL"],
  ["is in doubt when another claim is", { known: "FAIL", other: "INCONCLUSIVE" }, "INCONCLUSIVE"],
  ["is in doubt when the named claim is", { known: "INCONCLUSIVE" }, "INCONCLUSIVE"],
  ["is in doubt when the named claim is gone", { other: "PASS" }, "INCONCLUSIVE"],
])("expectFail %s", (_, verdicts, wanted) => {
  const claims = Object.entries(verdicts).map(([name, verdict]) => ({ name, verdict, reason: verdict }));
  expect(gate({ verdict: worst(Object.values(verdicts)), claims, expectFail: "known" })).toBe(wanted);
});

test("a known bug does not turn an interrupted run into a success", () => {
  const claims = [
    { name: "known", verdict: "FAIL" },
    { name: "completes", verdict: "INCONCLUSIVE", reason: "interrupted" },
  ];
  expect(gate({ verdict: "FAIL", claims, expectFail: "known" })).toBe("INCONCLUSIVE");
});

test("a known deadlock is no cause for doubt, though it cuts the other claims short", () => {
  const claims = [
    { name: "completes", verdict: "FAIL", reason: "deadlock" },
    { name: "other", verdict: "INCONCLUSIVE", reason: "deadlock" },
  ];
  expect(gate({ verdict: "FAIL", claims, expectFail: "completes" })).toBe("PASS");
});
