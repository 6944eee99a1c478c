import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { exitCodeOf, judge, renderJunit } from "inquest/judge";
import { expect, test } from "vitest";
import { ROOT, scratch } from "../../../../testing/project.js";
import { CLOSEOUT, closeout, goodRun, GRANTS, Transcript } from "../../fixtures/transcript.js";
import { audit } from "./audit.js";

const SAMPLES = join(ROOT, "../shared/data/codex");

async function audited(text, options = {}, files = {}) {
  const repo = scratch({ "r.jsonl": text, [CLOSEOUT]: closeout(), "standing.md": GRANTS, ...files });
  const results = await audit([join(repo, "r.jsonl")], { repo, out: join(repo, "out"), ...options });
  const verdicts = Object.fromEntries(results[0].receipt.claims.map(({ name, verdict }) => [name, verdict]));
  return { repo, results, verdicts, code: exitCodeOf(results) };
}

test("--allow-unobserved changes the exit code, and no verdict", async () => {
  const [strict, allowed] = [await audited(goodRun().text), await audited(goodRun().text, { allowUnobserved: true })];
  expect([strict.code, allowed.code]).toEqual([3, 0]);
  expect(allowed.verdicts).toEqual(strict.verdicts);
  expect(allowed.results[0].receipt.verdict).toBe("INCONCLUSIVE");
  expect(renderJunit(allowed.results)).toContain('errors="0"');
});

test.each([
  ["a run with no launch", new Transcript("Hello.").end().text, 3],
  ["a run whose turn never ends", new Transcript().spawn("a1").text, 3],
  ["a last line that is cut short", `${goodRun().text}{"timest`, 3],
  ["a broken rule", goodRun({ fork_turns: "all" }).text, 1],
])("--allow-unobserved does not excuse %s", async (_, text, code) => {
  expect((await audited(text, { allowUnobserved: true })).code).toBe(code);
});

test("the receipt is judged the same with the files gone, and holds no grant", async () => {
  const { repo, results, verdicts } = await audited(
    goodRun({ agent_type: "mine" }).text,
    { routes: [{ type: "mine" }] },
    { "standing.md": "Force-push." },
  );
  expect(verdicts).toMatchObject({ launch: "FAIL", routes: "PASS", "turn-ending": "PASS" });
  for (const name of ["r.jsonl", "standing.md", "codex"]) rmSync(join(repo, name), { recursive: true });
  const [again] = await judge([results[0].path], { out: join(repo, "out") });
  expect(again.receipt.claims).toEqual(results[0].receipt.claims);
  expect(readFileSync(results[0].path).includes("Force-push")).toBe(false);
});

test("a credential in a transcript is in no receipt, and hides no command", async () => {
  const run = (value) => audited(new Transcript().shell(`API_TOKEN=${value} nohup ./watch`).end().text);
  const [plain, secret] = [await run("1"), await run("k7Qz0pLm42")];
  expect(readFileSync(secret.results[0].path).includes("k7Qz0pLm42")).toBe(false);
  expect(Object.values(plain.verdicts)).toContain("FAIL");
  expect(secret.verdicts).toEqual(plain.verdicts);
});

test("real rollouts read whole, and no claim passes or fails on them", async ({ skip }) => {
  if (!existsSync(SAMPLES)) console.warn(`NOT CHECKED: real rollouts are missing from ${SAMPLES}`);
  skip(!existsSync(SAMPLES), `${SAMPLES} is missing`);
  const results = await audit([SAMPLES], { out: scratch() });
  const count = (run, name) => run.events.filter((event) => event.name === name).length;
  const shapes = results.map(
    ({
      receipt: {
        runs: [run],
      },
    }) => ["operator", "assistant", "exec", "spawn_agent", "return", "compaction"].map((name) => count(run, name)),
  );
  expect(shapes).toEqual([
    [1, 1, 0, 0, 0, 1],
    [1, 2, 2, 0, 0, 0],
    [1, 6, 0, 4, 2, 0],
    [0, 1, 1, 0, 0, 0],
  ]);
  expect(new Set(results.flatMap(({ receipt }) => receipt.claims.map(({ reason }) => reason)))).toEqual(
    new Set(["no-evidence"]),
  );
});
