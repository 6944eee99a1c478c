import { expect, test } from "vitest";
import { ASKS_LATER, dispatch, NEEDS_APPROVAL, withCodex } from "./fixtures/codex.js";
import { seatOn } from "./fixtures/seat.js";
import { soon, terminal } from "./fixtures/terminal.js";

test("a bare codex shows each state of its root and its lanes, and leaves nothing running", async () => {
  const box = await withCodex();
  const [{ model }, seat] = [box, seatOn(box, "codex")];
  const codex = await terminal(box, `${seat.wrap} codex`);
  await codex.shows(/gpt-6\.1-sol/i);
  await seat.reads("idle");

  await codex.submit("first job");
  await seat.reads("active");
  await model.answer(NEEDS_APPROVAL);
  await seat.reads("active permission");
  await codex.pressUntil("y", /approved/i);
  await seat.reads("active");
  await model.answer(ASKS_LATER);
  await seat.reads("active question");
  await model.answer({ text: "I await the colour." });
  await codex.shows("I await the colour.");
  expect(await seat.read()).toBe("active question");

  await codex.submit("make it red");
  await seat.reads("active");
  await model.answer({ status: 401 });
  await seat.reads("ended");

  await codex.submit("use a lane");
  await model.answer(dispatch("spawn_agent", { task_name: "a", message: "Work.", fork_turns: "none" }));
  const lane = await model.next("/root/a");
  await model.answer({ text: "The lane has it." });
  await codex.shows("The lane has it.");
  expect(await seat.read()).toBe("active");
  lane.reply({ status: 400 });
  await seat.reads("idle");

  await codex.submit("last job");
  await model.next();
  await codex.pressUntil("Escape", /interrupted/i);
  await seat.reads("idle");
  await codex.submit("/quit");
  await seat.reads("ended exit 0");
  await soon(async () =>
    expect((await box.run("cat /proc/*/cmdline; ls $TMPDIR")).stdout).not.toMatch(/inquest-seat-/),
  );
});

test("codex exec is active until it exits, and prints what it would unwrapped", async () => {
  const box = await withCodex();
  const seat = seatOn(box, "codex");
  const ended = box.run(`${seat.wrap} codex -c model_reasoning_effort=low exec "one job"`);
  const request = await box.model.next();
  await seat.reads("active");
  request.reply({ text: "Done." });
  expect(await ended).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(await seat.read()).toBe("ended exit 0");
});
