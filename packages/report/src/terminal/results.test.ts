import { afterEach, expect, test, vi } from "vitest";
import { NO_COUNTS, runOf } from "#evidence";
import { actions, linearizable, models } from "#oracle";
import { audit, CLAIM, content, hostile, overdraft, resultOf, staleRead, Tape } from "../fixtures/receipts.js";
import { explainClaim } from "./claim.js";
import { progress } from "./progress.js";
import { renderText } from "./results.js";
import { paintFor } from "./style.js";

afterEach(() => vi.unstubAllEnvs());

test("a failure gives the claim, the smallest input, the cited step and the command", () => {
  const text = renderText([resultOf(overdraft(), { path: "my runs/bank.receipt" })]);
  expect(text).toMatch(/^FAIL bank .*seed 7\n.*\n {2}✗ FAIL never pays out more than it holds\n/);
  expect(text).toMatch(/Smallest input: 51\n[^]*▶ #6 +inspect +paid out = 102 +bank.scenario.ts:25\n/);
  expect(text).toContain("npx inquest replay 'my runs/bank.receipt'");
});

test("the command names a scenario that lies outside the project, since a receipt may not", () => {
  const text = renderText([resultOf({ ...overdraft(), file: "../bank.scenario.ts" }, { path: "a.receipt" })]);
  expect(text).toContain("npx inquest replay a.receipt --scenario ../bank.scenario.ts");
});

test("a pass says how much it rests on", () => {
  const counts = { ...NO_COUNTS, runs: 1000, schedules: 12, schedulesCapped: true, faults: 1, choices: 9 };
  const text = renderText([resultOf(overdraft({ serial: true, counts }))]);
  expect(text).toContain("1,000 runs, at least 12 distinct schedules, 1 fault tried, not exhaustive");
  expect(text).toContain(`✓ PASS ${CLAIM}  evidence in 1 of 1,000 runs`);
  expect(text).not.toContain("Steps");
  expect(renderText([resultOf(overdraft({ counts: { ...counts, exhausted: true } }))])).toContain("tried, exhaustive");
});

test.each([
  [{ notes: ["Mind this."] }, {}, "Note: Mind this."],
  [{ serial: true, search: { planned: 1, from: 0, to: 1 }, counts: NO_COUNTS }, {}, "never had a choice"],
  [{ repeats: false }, {}, "did not repeat"],
  [{ divergence: { run: 0, step: 4, message: "ann was gone" } }, {}, "diverged at step 4: ann was gone"],
  [{}, { sourceChanged: true }, "source has changed"],
  [{}, { used: { kept: 3, of: 1000 } }, "3 of 1,000 runs"],
  [{ expectFail: CLAIM }, {}, "leaves the exit code at 0"],
  [{ expectFail: CLAIM, serial: true }, {}, "but it passed"],
  [{ expectFail: "gone" }, {}, "was not seen to fail"],
  [{ mutation: { name: "m", file: "a.ts", find: "<", replace: "<=" } }, {}, 'in a.ts, "<" became "<="'],
  [{ search: { planned: 1000, from: 250, to: 500, shard: [2, 4] } }, {}, "Shard 2/4: runs 251 to 500 of 1,000"],
])("%j %j is said plainly", (receipt, result, words) => {
  expect(renderText([resultOf(overdraft(receipt), result)])).toContain(words);
  expect(renderText([resultOf(overdraft())])).not.toContain(words);
});

test("the totals tell a known bug from a new one", () => {
  const results = [overdraft(), overdraft({ expectFail: CLAIM }), overdraft({ serial: true })].map((each) =>
    resultOf(each),
  );
  expect(renderText(results)).toMatch(/\n3 results: 2 FAIL \(1 expected\), 1 PASS\n$/);
});

test("a long history's failure stays short, and shows the end of the longest valid order", () => {
  const receipt = staleRead(3000);
  const { order, stuck } = receipt.claims[0].detail;
  const text = renderText([resultOf(receipt)]);
  expect(text.split("\n").length).toBeLessThan(50);
  expect(text).toContain(`#${order.at(-1)}. #${stuck} cannot come next.`);
  expect(text).toMatch(new RegExp(`  #${order.at(-1)} .*client[^]*▶ #${stuck} .*read`));
  expect(text).toContain("nemesis");
});

test("a broken order's story leaves out other keys", () => {
  const tape = new Tape();
  for (let at = 0; at < 60; at++) {
    const input = { f: "get", key: at % 2 === 0 ? "mine" : "other" };
    tape.end(tape.begin("action", "client", "get", input), at === 40 ? "never put" : "");
  }
  const receipt = content("kv", [runOf(tape.events)], { kv: linearizable(actions("get"), models.kv) });
  expect(explainClaim(receipt, "kv")).toMatch(
    /#38 +client +get\("mine"\)[^]*▶ #40[^]*for key "mine" has 20 operations/,
  );
  expect(explainClaim(receipt, "kv")).not.toContain("other");
});

test("explainClaim tells one claim's story, whatever its verdict", () => {
  expect(explainClaim(overdraft(), CLAIM)).toMatch(/^FAIL never pays[^]*fails the test[^]*input: 51[^]*▶ #6/);
  expect(explainClaim(audit(), "rule-6")).toMatch(/^INCONCLUSIVE rule-6\n {2}no-evidence: /);
  expect(explainClaim(overdraft(), "gone")).toMatch(/^INCONCLUSIVE gone/);
});

test("recorded controls never reach the terminal, in colour or not", () => {
  vi.stubEnv("NO_COLOR", "").stubEnv("FORCE_COLOR", "").stubEnv("TERM", "xterm");
  const results = [resultOf(hostile(), { path: "\x1b[2J" })];
  const coloured = renderText(results, paintFor({ isTTY: true }));
  expect(coloured).toContain("\x1b[1;31mFAIL");
  // oxlint-disable-next-line no-control-regex
  expect(coloured.replace(/\x1b\[[\d;]+m/g, "")).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(renderText(results, paintFor({ isTTY: false }))).toBe(renderText(results));
  vi.stubEnv("NO_COLOR", "1");
  expect(renderText(results, paintFor({ isTTY: true }))).toBe(renderText(results));
});

test("progress is one line on a terminal, and nothing elsewhere", () => {
  vi.stubEnv("TERM", "xterm");
  const written = (isTTY) => {
    const writes = [];
    const line = progress({ isTTY, columns: 12, write: (text) => writes.push(text) });
    for (const text of ["a\nb", "a\nb", "x".repeat(40)]) line.update(text);
    line.clear();
    return writes;
  };
  expect(written(true)).toEqual(["\ra\\nb\x1b[K", "\rxxxxxxxxxx…\x1b[K", "\r\x1b[K"]);
  expect(written(false)).toEqual([]);
});
