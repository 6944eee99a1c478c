import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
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

test("OpenCode is found behind an unanswered request, and an ask opened during a drop by the next seed", async () => {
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
