import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inquest, project, scratch } from "../../../../testing/project.js";
import { goodRun, inquestLoop } from "../../fixtures/transcript.js";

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
  expect(await inquestLoop(["audit", receipt, "--repo", "."], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("give the rollout instead"),
  });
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
