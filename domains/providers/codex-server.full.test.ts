import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { ASKS_LATER, call, dispatch, NEEDS_APPROVAL, withCodex } from "./fixtures/codex.js";
import { seatOn } from "./fixtures/seat.js";
import { soon, terminal } from "./fixtures/terminal.js";

const SPAWN = dispatch("spawn_agent", { task_name: "a", message: "Work.", fork_turns: "none" });
const URL = "ws://127.0.0.1:4500";

test("an app-server on a WebSocket shows a question, and the failed turns of its root and of a lane", async () => {
  const box = await withCodex();
  const [{ model }, seat] = [box, seatOn(box, "codex", "--pin 0.177")];
  const server = await terminal(box, `${seat.wrap} codex app-server --listen ${URL}`);
  await server.shows("listening on");
  const codex = await terminal(box, `codex --remote ${URL}`);
  await codex.shows(/gpt-6\.1-sol/i);
  await seat.reads("idle");

  await codex.submit("use a lane");
  await model.answer(SPAWN);
  await model.answer({ status: 401 });
  await codex.shows("401");
  expect(await seat.read()).toBe("active");
  await model.answer({ text: "The lane is done." }, "/root/a");
  await seat.reads("ended");

  await codex.submit("/plan");
  await codex.shows(/plan mode/i);
  await codex.submit("ask me");
  const options = ["Small", "Large"].map((label) => ({ label, description: label }));
  const questions = [{ id: "size", header: "Size", question: "Which size?", options }];
  await model.answer(call("functions", "request_user_input", { questions }));
  await seat.reads("active question");
  await codex.shows("Which size?");
  await codex.press("Enter");
  await model.answer({ text: "Small it is." });
  await seat.reads("idle");
  await server.press("C-c");
  await seat.reads("ended exit 0");
});

test("an app-server on standard streams is observed, and its client still gets every message", async () => {
  const box = await withCodex();
  const [{ model }, seat] = [box, seatOn(box, "codex")];
  const server = box.start(`${seat.wrap} codex app-server`);
  const inbox = [];
  createInterface(server.stdout).on("line", (line) => inbox.push(JSON.parse(line)));
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  const received = (isIt) => soon(() => inbox.find(isIt) ?? expect.fail(JSON.stringify(inbox)));
  let requests = 0;
  const ask = async (method, params) => {
    const id = `client ${++requests}`;
    send({ id, method, params });
    return (await received((message) => message.id === id)).result;
  };

  await ask("initialize", { clientInfo: { name: "test", version: "1" } });
  send({ method: "initialized" });
  const threadId = (await ask("thread/start", { cwd: box.repo })).thread.id;
  const startTurn = () => ask("turn/start", { threadId, input: [{ type: "text", text: "go" }] });
  await seat.reads("idle");

  await startTurn();
  await model.answer(NEEDS_APPROVAL);
  await seat.reads("active permission");
  const { id } = await received(({ method }) => method?.endsWith("requestApproval"));
  send({ id, result: { decision: "decline" } });
  await model.answer(ASKS_LATER);
  await seat.reads("active question");
  await model.answer({ text: "I await the colour." });
  await received(({ method }) => method === "turn/completed");

  await startTurn();
  await model.answer(SPAWN);
  const lane = await model.next("/root/a");
  await model.answer({ text: "The lane has it." });
  await seat.reads("active");
  lane.reply({ status: 400 });
  await seat.reads("idle");

  await startTurn();
  await model.answer({ status: 400 });
  await seat.reads("ended");
  server.stdin.end();
  await seat.reads("ended exit 0");
});

test("a bare codex that is stopped in a turn takes its server with it", async () => {
  const box = await withCodex();
  const seat = seatOn(box, "codex");
  await terminal(box, `${seat.wrap} codex "a long job"`);
  await box.model.next();
  await seat.reads("active");
  await box.run(`kill $(cat ../seat/*.pid)`);
  await soon(async () => expect(await seat.read()).toMatch(/^ended ./));
  await soon(async () => expect((await box.run("cat /proc/*/cmdline")).stdout).not.toContain("app-server"));
});

test("a Codex outside the pin is not started, and the seat is not touched", async () => {
  const box = await withCodex();
  const ended = await box.run(`${seatOn(box, "codex", "--pin 0.17").wrap} codex app-server`);
  expect(ended).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("0.177.3 is outside") });
  expect(existsSync(join(box.folder, "seat"))).toBe(false);
});
