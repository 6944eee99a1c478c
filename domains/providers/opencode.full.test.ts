import { expect, test } from "vitest";
import { ASKS, NEEDS_PERMISSION, withOpenCode } from "./fixtures/opencode.js";
import { seatOn } from "./fixtures/seat.js";
import { terminal } from "./fixtures/terminal.js";

test("OpenCode's terminal interface shows each state", async () => {
  const box = await withOpenCode();
  const [{ model }, seat] = [box, seatOn(box, "opencode")];
  const opencode = await terminal(box, `${seat.wrap} opencode`);
  await opencode.shows("Ask anything");
  await seat.reads("idle");

  await opencode.submit("first job");
  await seat.reads("active");
  await model.answer(NEEDS_PERMISSION);
  await seat.reads("active permission");
  await opencode.shows("Permission required");
  await opencode.press("Enter");
  await seat.reads("active");
  await model.answer(ASKS);
  await seat.reads("active question");
  await opencode.shows("Blue");
  await opencode.press("Escape");
  await seat.reads("idle");

  await opencode.submit("second job");
  await model.answer({ status: 401 });
  await seat.reads("ended");
  await opencode.submit("third job");
  await model.answer({ status: 500 });
  const retry = await model.next();
  await seat.reads("active");
  retry.reply({ status: 400 });
  await seat.reads("idle");
  await opencode.press("C-c");
  await seat.reads("ended exit 0");
});

test("opencode attach shows the server that it joins", async () => {
  const box = await withOpenCode();
  const seat = seatOn(box, "opencode");
  await (await terminal(box, "OPENCODE_SERVER_PASSWORD=word opencode serve --port 4096")).shows("listening");
  const opencode = await terminal(box, `${seat.wrap} opencode attach -p word http://127.0.0.1:4096`);
  await opencode.shows("Ask anything");
  await opencode.submit("one job");
  await box.model.answer(NEEDS_PERMISSION);
  await seat.reads("active permission");
});

test("opencode run is active until it exits, and refuses a permission itself", async () => {
  const box = await withOpenCode();
  const seat = seatOn(box, "opencode");
  const ended = box.run(`${seat.wrap} opencode run "one job"`);
  const request = await box.model.next();
  await seat.reads("active");
  request.reply(NEEDS_PERMISSION);
  expect(await ended).toMatchObject({ code: 0, stderr: expect.stringContaining("auto-rejecting") });
  expect(await seat.read()).toBe("ended exit 0");
});

test("a subcommand with no server is given no port", async () => {
  const box = await withOpenCode();
  const ended = await box.run(`${seatOn(box, "opencode").wrap} opencode models`);
  expect(ended).toMatchObject({ code: 0, stdout: "scripted/one\n" });
});
