import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { exitCodeOf, judge, renderJunit, sha256 } from "inquest/judge";
import { expect, test } from "vitest";
import { inquest, project, ROOT, scratch } from "../../../../testing/project.js";
import { CLOSEOUT, closeout, inquestLoop, LAUNCH, Transcript } from "../../fixtures/transcript.js";
import { audit } from "./audit.js";

const SAMPLES = join(ROOT, "../shared/data/codex");
const GRANTS = "The root may push.";

const goodRun = (spawn = {}) =>
  new Transcript(`${LAUNCH}\nStanding: standing.md sha256=${sha256(GRANTS)}`)
    .spawn("a1", { message: "gAAAAABo", ...spawn })
    .wait()
    .back("a1")
    .shell(`cp draft.md ${CLOSEOUT}`)
    .end("Done.");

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
    { routes: ["mine"] },
    { "standing.md": "Force-push." },
  );
  expect(verdicts).toMatchObject({ launch: "FAIL", routes: "PASS", "turn-ending": "PASS" });
  for (const name of ["r.jsonl", "standing.md", "codex"]) rmSync(join(repo, name), { recursive: true });
  const [again] = await judge([results[0].path], { out: join(repo, "out") });
  expect(again.receipt.claims).toEqual(results[0].receipt.claims);
  expect(readFileSync(results[0].path).includes("Force-push")).toBe(false);
});

test("the command reports a failure by its line, with model time and the lanes in flight", async () => {
  const cwd = scratch({ "r.jsonl": goodRun({ fork_turns: "all" }).text, "notes.txt": "Hello." });
  const { code, json } = await inquestLoop(["audit", "r.jsonl", "--json"], { cwd });
  const [{ claims, activity, receipt }] = json.results;
  expect([code, claims.length, existsSync(join(cwd, receipt))]).toEqual([1, 20, true]);
  expect(claims.find(({ verdict }) => verdict === "FAIL").message).toMatch(/^line 5: .* should have passed fork_turns/);
  expect(activity).toMatchObject({ wallMs: 910_000, modelMs: 7000, peakLanes: 1 });
  expect(activity.lanesInFlight.map(({ line, lanes }) => [line, lanes])).toEqual([
    [3, 0],
    [5, 1],
    [9, 0],
  ]);
  expect(await inquestLoop(["audit", "notes.txt"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: notes\.txt:1: /),
  });
});

test("inquest judge applies a user's own claims to a rollout", async () => {
  const claims = `import { actions, always } from "inquest";
    import protocol from "inquest/loop";
    export default { routes: protocol.routes, short: always(actions("wait_agent"), (a) => a.input.timeout_ms < 1000) };`;
  const cwd = project({ "r.jsonl": goodRun().text, "mine.ts": claims });
  const { json } = await inquest(["judge", "r.jsonl", "--claims", "mine.ts", "--json"], { cwd });
  expect(json.results[0].claims.map(({ verdict }) => verdict)).toEqual(["PASS", "FAIL"]);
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
