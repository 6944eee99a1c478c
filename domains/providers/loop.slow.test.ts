import { expect, test } from "vitest";
import { shell } from "./fixtures/codex.js";
import { HELD, launchedLoop, spawn, WAIT, writeCloseout } from "./fixtures/loop.js";
import { terminal } from "./fixtures/terminal.js";

test("after install, a root runs all five routes at once, is held while it works, and passes its audit", async () => {
  const { model, endTurn, audit } = await launchedLoop();
  const types = ["worker", "senior", "senior-escalation", "reviewer", "scout", "worker"];
  for (const [at, type] of types.entries()) await model.answer(spawn(`l${at}`, type));
  // One at a time: a return that arrives as the root ends its turn keeps the turn going, with no call of the hook.
  for (const at of types.keys()) {
    await model.answer({ ...WAIT, text: at > 0 ? `Lane l${at - 1} is done.` : undefined });
    await model.answer({ text: "Done." }, `/root/l${at}`);
  }
  for (let hold = 0; hold < 5; hold++) {
    await model.answer({ text: "A good place to stop." });
    expect(await model.answer(shell("true"))).toContain(HELD);
  }
  await model.answer(writeCloseout());
  await endTurn("Closed out.");

  const { code, results } = await audit();
  expect([code, results.length], JSON.stringify(results)).toEqual([0, 1]);
  expect(results[0]).toMatchObject({
    launch: { verdict: "PASS", message: expect.stringContaining("model and effort match") },
    // This Codex ignores the read-only sandbox in the reviewer's file.
    routes: { verdict: "INCONCLUSIVE", reason: "unenforced" },
    "lane-ramp": { verdict: "PASS" },
    "one-wait": { verdict: "PASS" },
  });
});

test("a fork inherits its launch, in the hook and in the audit", async () => {
  const loop = await launchedLoop();
  await loop.endTurn("PAUSED: for the owner");
  await loop.codex.submit("/quit");
  await loop.codex.shows("exited 0");

  await terminal(loop, 'codex fork --last "carry on"');
  await loop.model.answer({ text: "A good place to stop." });
  expect(await loop.model.answer(writeCloseout())).toContain(HELD);
  await loop.endTurn("Closed out.");
  expect(loop.roots()).toHaveLength(2);
  expect(await loop.audit()).toMatchObject({ code: 0, results: [{ launch: { verdict: "PASS" } }] });
});
