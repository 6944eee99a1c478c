import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { launch, ROOT, scratch } from "../../../../testing/project.js";
import { localHost } from "../local-host.js";
import { readSeat } from "../record/read.js";

const MAIN = join(ROOT, "dist/domains/harness-state/src/main.js");
const standIn = (name) => join(ROOT, "domains/harness-state/stand-ins", name);
const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });
const host = localHost();

function wrap(harness, command, { flags = [], env, detached = true, folder = join(scratch(), "seat") } = {}) {
  const ready = join(scratch(), "ready");
  const hook = JSON.stringify([process.execPath, MAIN, "hook", "--seat", folder]);
  const args = [MAIN, "wrap", "--seat", folder, "--harness", harness, ...flags, "--", ...command];
  const variables = { ...process.env, STAND_IN_HOOK: hook, STAND_IN_READY: ready, ...env };
  const child = spawn(process.execPath, args, { detached, env: variables });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (output[name] += text));
  const ended = once(child, "close").then(([code, signal]) => ({ code, signal, ...output }));
  onTestFinished(async () => void (child.kill(), await ended));
  const read = () => readSeat({ host, folder });
  return {
    folder,
    child,
    ended,
    read,
    emit: (...events) => events.forEach((event) => child.stdin.write(`${JSON.stringify(event)}\n`)),
    reads: (expected) => soon(async () => expect(await read()).toMatchObject(expected)),
    providerPid: () => soon(() => Number(/^\d+/.exec(readFileSync(ready, "utf8"))[0])),
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

test("Claude's hooks write under the wrapper's launch, and a session with no wrapper cannot take the seat", async () => {
  const seat = wrap("claude", [standIn("claude")]);
  seat.emit({ hook_event_name: "PermissionRequest", tool_name: "AskUserQuestion" });
  await seat.reads({ state: "active", blockedOn: "human", ask: "question" });
  const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: "stray" });
  await launch(process.execPath, [MAIN, "hook", "--seat", seat.folder], { input });
  expect(await seat.read()).toMatchObject({ ask: "question" });
  seat.emit({ hook_event_name: "StopFailure", error: "rate_limit" });
  await seat.reads({ state: "idle", blockedOn: "none" });
});

test("pi is given the extension, which reports down the channel", async () => {
  const seat = wrap("pi", [standIn("pi")]);
  await seat.reads({ state: "active", harness: "pi" });
  seat.emit({ type: "agent_end", messages: [] }, { type: "agent_settled", aborted: false });
  await seat.reads({ state: "idle" });
});

const approval = {
  method: "thread/status/changed",
  params: { status: { type: "active", activeFlags: ["waitingOnApproval"] } },
};

test("Codex on standard output is observed, and its client still gets every message", async () => {
  const seat = wrap("codex", [standIn("codex"), "app-server"], { flags: ["--pin", "0.146.0,0.147"] });
  seat.emit(approval);
  await seat.reads({ state: "active", ask: "permission" });
  seat.child.kill();
  const { stdout } = await seat.ended;
  expect(stdout.trim().split("\n").map(JSON.parse)).toMatchObject([{ params: { threadId: "thr_1" } }, approval]);
});

test("Codex on a WebSocket is seeded from its loaded threads, and then followed", async () => {
  const seat = wrap("codex", [standIn("codex"), "app-server", "--listen", `ws://127.0.0.1:${await freePort()}`]);
  await seat.reads({ state: "active", reason: "activeWithoutTurn" });
  seat.emit(approval);
  await seat.reads({ ask: "permission" });
  seat.child.kill();
  expect(await seat.ended).toMatchObject({ code: 143, stderr: "" });
});

test("a Codex outside the pin is not started, and the seat is not touched", async () => {
  const seat = wrap("codex", [standIn("codex"), "app-server"], { flags: ["--pin", "0.14"] });
  expect(await seat.ended).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("0.147.0 is outside"),
  });
  expect(existsSync(seat.folder)).toBe(false);
});

test("OpenCode is given a port and a password, and an ask opened during a drop is found by the next seed", async () => {
  const seat = wrap("opencode", [standIn("opencode")]);
  await seat.reads({ state: "active", blockedOn: "none" });
  seat.emit({ type: "drop" }, { type: "question.asked", properties: { id: "que_1", sessionID: "ses_1" } });
  await seat.reads({ blockedOn: "human", ask: "question" });
  seat.emit(
    { type: "question.rejected", properties: { requestID: "que_1", sessionID: "ses_1" } },
    { type: "session.idle", properties: { sessionID: "ses_1" } },
  );
  await seat.reads({ state: "idle", blockedOn: "none" });
});

test.each(["claude", "codex", "pi", "opencode"])(
  "any command runs as it was given under %s, with its exit kept",
  async (harness) => {
    const seat = wrap(harness, ["sh", "-c", 'echo "$#"; exit 7']);
    expect(await seat.ended).toMatchObject({ code: 7, stdout: "0\n" });
    expect(await seat.read()).toMatchObject({ state: "ended", exit: "exit 7", harness });
    expect(readdirSync(seat.folder).sort()).toEqual([".harness-state.lock", ".harness-state.seq", "harness-state"]);
  },
);

test("a wrapper in its caller's process group kills the provider and itself, and spares the caller", async () => {
  const seat = wrap("pi", [standIn("pi")], {
    detached: false,
    flags: ["--grace", "50"],
    env: { STAND_IN_ON_TERM: "ignore" },
  });
  const pid = await seat.providerPid();
  seat.child.kill();
  expect(await seat.ended).toMatchObject({ signal: "SIGKILL" });
  expect(await seat.read()).toMatchObject({ state: "ended", exit: "signal 9" });
  await soon(async () => expect(await host.mayBeAlive(pid)).toBe(false));
});

test("a wrapper that is killed reads as dead, and the next launch clears its pid file", async () => {
  const first = wrap("pi", [standIn("pi")]);
  await first.reads({ state: "active" });
  process.kill(-first.child.pid, "SIGKILL");
  await first.reads({ state: "unknown", reason: "session-dead" });
  await wrap("pi", ["true"], { folder: first.folder }).ended;
  expect(readdirSync(first.folder).filter((name) => name.endsWith(".pid"))).toEqual([]);
});

test("a seat that cannot be written warns, and the provider still runs", async () => {
  const seat = wrap("pi", ["echo", "ran"], { folder: join(scratch({ file: "" }), "file/seat") });
  expect(await seat.ended).toMatchObject({
    code: 0,
    stdout: "ran\n",
    stderr: expect.stringContaining("cannot be claimed"),
  });
});

test("a hook whose input is never closed still returns", async () => {
  const folder = scratch();
  const child = spawn(process.execPath, [MAIN, "hook", "--seat", folder]);
  child.stdin.write('{"hook_event_name":"Stop"}');
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(await readSeat({ host, folder })).toMatchObject({ state: "idle" });
});
