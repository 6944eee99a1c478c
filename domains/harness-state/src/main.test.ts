import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { launch, ROOT, scratch } from "../../../testing/project.js";

const MAIN = join(ROOT, "dist/domains/harness-state/src/main.js");
const seatCommand = (args, options) => launch(process.execPath, [MAIN, ...args], options);
const read = async (seat) => (await seatCommand(["read", seat, "--json"])).json;
const hook = (seat, event, env) => seatCommand(["hook", "--seat", seat], { input: JSON.stringify(event), env });

const NO_SUCH_PID = "2000000000\n";
const record = (change) =>
  JSON.stringify({
    schema: "st2.harness-state.v1",
    agent: "a",
    harness: "codex",
    state: "active",
    blockedOn: "none",
    inputBuffer: "unknown",
    ptySession: "s",
    incarnation: "t",
    seq: 1,
    sinceMs: 5,
    writtenAtMs: Date.now(),
    transitions: 0,
    ...change,
  });

function fleet() {
  const root = scratch({
    "agents/east/asking/harness-state": record({ blockedOn: "human", ask: "question" }),
    "dead/harness-state": record(),
    "dead/s.pid": NO_SUCH_PID,
    "ended/harness-state": record({ state: "ended", exit: "exit 1\u001b[2J" }),
    "off/harness-state": record({ state: "ended", exit: "exit 0" }),
    "off/status": "Offline\r\n",
    "stale/harness-state": record({ writtenAtMs: 5 }),
    "notes.txt": "",
  });
  mkdirSync(join(root, "new"));
  mkdirSync(join(root, "pipe"));
  execFileSync("mkfifo", [join(root, "pipe/harness-state")]);
  return root;
}

describe("readers", () => {
  test("read gives the observed state, or null", async () => {
    const root = fleet();
    expect(await read(join(root, "agents/east/asking"))).toEqual({
      state: "active",
      blockedOn: "human",
      inputBuffer: "unknown",
      ask: "question",
      harness: "codex",
      since: 5,
      reason: null,
      exit: null,
    });
    expect(await read(join(root, "new"))).toBeNull();
  });

  test("the probe finds st2's pid files under PTY_ROOT, unless it is switched off", async () => {
    const root = scratch({ "seat/harness-state": record(), "pty/s.pid": NO_SUCH_PID });
    const options = { cwd: root, env: { PTY_ROOT: join(root, "pty") } };
    expect((await seatCommand(["read", "seat"], options)).stdout).toBe("unknown (session-dead)\n");
    expect((await seatCommand(["read", "seat", "--no-probe"], options)).stdout).toMatch(/^active, for /);
  });

  test("the roster lists every seat with the reader's table applied", async () => {
    const { json } = await seatCommand(["agents", fleet(), "--json"]);
    expect(json.map(({ identity, observedState: seen }) => [identity, seen && (seen.reason ?? seen.state)])).toEqual([
      ["agents/east/asking", "active"],
      ["dead", "session-dead"],
      ["ended", "ended"],
      ["new", null],
      ["off", "ended"],
      ["pipe", "unreadable-record"],
      ["stale", "stale"],
    ]);
  });

  test("the doctor advises without failing, and excuses a seat that is offline", async () => {
    const { code, stdout } = await seatCommand(["doctor", fleet()]);
    expect(code).toBe(0);
    expect(stdout.match(/^\w+: [\w-]+/gm)).toEqual([
      "dead: session-dead",
      "ended: ended",
      "pipe: unreadable-record",
      "stale: stale",
    ]);
    expect(stdout).not.toContain("\u001b");
  });

  test.each([
    [["agents", "missing"], "missing cannot be listed"],
    [["watch", "missing"], "missing cannot be watched"],
    [["read", ""], "Give a folder"],
    [["wrap", "--seat", "s", "--harness", "vim", "--", "true"], "claude, codex, pi, opencode"],
    [["wrap", "--seat", "s", "--harness", "pi", "--grace", "soon", "--", "true"], "whole number"],
    [["wrap", "--seat", "s", "--harness", "opencode", "--server", "4096", "--", "true"], "needs an address"],
  ])("%j is bad input", async (args, message) => {
    const ended = await seatCommand(args, { cwd: scratch() });
    expect(ended).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  });
});

describe("hook", () => {
  test("with no wrapper, SessionStart claims the seat and the earlier session is fenced", async () => {
    const seat = join(scratch(), "new");
    await hook(seat, { hook_event_name: "SessionStart", session_id: "one" });
    await hook(seat, { hook_event_name: "SessionStart", session_id: "two" });
    await hook(seat, { hook_event_name: "PreToolUse", session_id: "one" });
    expect(await read(seat)).toMatchObject({ state: "idle", harness: "claude" });
  });

  test("a launch inherited from another seat gives no right to this one", async () => {
    const seat = scratch({ "harness-state": record() });
    const env = { INQUEST_SEAT: scratch(), INQUEST_SEAT_TOKEN: "x", INQUEST_SEAT_SEQ: "9" };
    await hook(seat, { hook_event_name: "Stop" }, env);
    expect(await read(seat)).toMatchObject({ state: "active" });
  });

  test.each([
    ["input that is not JSON", ["--seat", "seat"], "{"],
    ["a seat that cannot be written", ["--seat", "file/seat"], '{"hook_event_name":"Stop"}'],
    ["a missing flag", [], "{}"],
  ])("%s warns and does not fail the agent", async (_, args, input) => {
    const ended = await seatCommand(["hook", ...args], { input, cwd: scratch({ file: "" }) });
    expect(ended).toMatchObject({ code: 0, stdout: "", stderr: expect.stringMatching(/\S/) });
  });
});

test("watch follows an inbox that is made, nested and replaced, and ends when the seat is removed", async () => {
  const seat = join(scratch({ "seat/status": "" }), "seat");
  const watching = seatCommand(["watch", seat]);
  onTestFinished(() => watching.child.kill());
  let output = "";
  for (const stream of ["stdout", "stderr"]) watching.child[stream].on("data", (text) => (output += text));
  const shows = (text) => vi.waitFor(() => expect(output).toContain(text), { timeout: 30_000, interval: 5 });

  await shows("watching");
  for (const path of ["inbox/a", "inbox/new/b", "resources/inbox/c"]) {
    rmSync(join(seat, "inbox"), { recursive: true, force: true });
    mkdirSync(join(seat, path, ".."), { recursive: true });
    writeFileSync(join(seat, path), "");
    await shows(`${path}\n`);
    writeFileSync(join(seat, `${path}-later`), "");
    await shows(`${path}-later\n`);
  }
  rmSync(seat, { recursive: true });
  expect(await watching).toMatchObject({ code: 2, stderr: expect.stringContaining("has been removed") });
});
