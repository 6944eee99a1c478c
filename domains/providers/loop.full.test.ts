import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { call, dispatch, shell } from "./fixtures/codex.js";
import { HELD, launchedLoop, patch, spawn, WAIT, writeCloseout } from "./fixtures/loop.js";

const failures = ({ results }) =>
  Object.fromEntries(
    Object.values(results[0])
      .filter(({ verdict }) => verdict === "FAIL")
      .map(({ name, message }) => [name, message]),
  );

test("the hook stays armed through an edit of an edit", async () => {
  const { codex, model, endTurn, roots, audit } = await launchedLoop();
  await endTurn("PAUSED: at first");
  for (const round of [1, 2]) {
    for (const word of ["kept", "undone"]) {
      await codex.submit(`${word} message ${round}`);
      await endTurn(`PAUSED: ${word} ${round}`);
    }
    await codex.shows(new RegExp(`PAUSED: undone ${round}[^]*Worked for`));
    await codex.pressUntil("Escape", /esc again/i);
    await codex.pressUntil("Escape", "Browsing transcript");
    await codex.pressUntil("Enter", new RegExp(`reverted.*\\s+─+\\s+› undone message ${round}`));
    await codex.press("C-u");
    await codex.submit(`edited message ${round}`);
    await model.answer({ text: "A good place to stop." });
    expect(await endTurn(`PAUSED: edited ${round}`)).toContain(HELD);
  }
  expect(roots()).toHaveLength(3);
  const { code, results } = await audit(roots().at(-1));
  expect([code, results[0]["turn-ending"].message]).toEqual([0, expect.stringContaining("checked 5 times")]);
  expect((await audit()).code).toBe(0);
});

test("three holds with no work between them let the root go, with an incident", async () => {
  const { home, codex, model, endTurn, audit } = await launchedLoop();
  for (let hold = 0; hold < 3; hold++) await model.answer({ text: "WAITING: lanes" });
  expect(await endTurn("I give up.")).toContain(HELD);
  await codex.shows("let go after 3 holds");
  expect(readFileSync(`${home}/.local/state/inquest-loop/incidents.jsonl`, "utf8")).toContain("loop7");
  expect(Object.keys(failures(await audit()))).toEqual(["turn-ending"]);
});

test("the audit fails a root at the default effort that sleeps to poll, and a reviewer that writes", async () => {
  const { model, endTurn, audit } = await launchedLoop(() => "codex");
  await model.answer(spawn("r1", "reviewer"));
  await model.answer(call("clock", "sleep", { duration_ms: 100 }));
  await model.answer(dispatch("list_agents"));
  await model.answer(WAIT);
  await model.answer(patch("fix.txt", "Fixed."), "/root/r1");
  await model.answer({ text: "Done." }, "/root/r1");
  await model.answer(writeCloseout());
  await endTurn("Closed out.");
  expect(failures(await audit())).toEqual({
    launch: expect.stringContaining("at its default effort"),
    routes: expect.stringContaining("changed a file"),
    "one-wait": expect.stringContaining("sleeps, then lists"),
  });
});

test("the audit of a root alone fails a lane that polls, and an agent on another model", async () => {
  const { run, model, endTurn, roots, audit } = await launchedLoop();
  await run("sed -i s/medium/low/ ~/.codex/agents/worker.toml");
  await model.answer(spawn("l1"));
  await model.answer(WAIT);
  await model.answer(shell("sleep 600", { yield_time_ms: 250 }), "/root/l1");
  const started = await model.next("/root/l1");
  expect(started.heard).toContain("session_id");
  const [, session_id] = /session_id\W+(\d+)/.exec(started.heard);
  const poll = call("functions", "exec", `text(await tools.write_stdin({ session_id: ${session_id}, chars: "" }));`);
  started.reply(poll);
  await model.answer(poll, "/root/l1");
  await model.answer({ text: "Done." }, "/root/l1");
  await model.answer(writeCloseout());
  await endTurn("Closed out.");
  expect(failures(await audit(roots()[0]))).toEqual({
    routes: expect.stringContaining("at low effort"),
    "one-wait": expect.stringContaining("the lane /root/l1 polls"),
  });
  expect(Object.keys(failures(await audit(`${roots()[0]} --routes worker=gpt-6.1-sol:low`)))).toEqual(["one-wait"]);
});
