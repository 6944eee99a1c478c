/** An app-server for one terminal interface. A bare `codex` keeps its own to itself, or shares one with other seats. */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pause } from "../../pause.js";

const START_TIMEOUT_MS = 30_000;
const CHECK_MS = 20;

/**
 * Runs the server until standard input closes, which it does however the wrapper ends, and prints a line if the server
 * ends first. Codex takes a first SIGTERM as leave to finish its turns, and a second as an order to stop.
 */
const UNTIL_EOF = `{ "$@" >/dev/null; echo; } &
trap '' TERM; read -r _; rm -rf "$0"; kill 0; sleep 0.1; kill 0; sleep 1; kill -KILL 0`;

/** Starts the server on a socket that only this user can reach, and gives its address, or `undefined` if it fails. */
export async function startPrivateServer(command: string[]): Promise<string | undefined> {
  const folder = await mkdtemp(join(tmpdir(), "inquest-seat-"));
  const socket = join(folder, "codex");
  const shell = spawn("sh", ["-c", UNTIL_EOF, folder, ...command, "--listen", `unix://${socket}`], {
    stdio: ["pipe", "pipe", "ignore"],
    detached: true,
  });
  let failed = false;
  shell.on("error", () => (failed = true)).stdout.on("data", () => (failed = true));
  for (const handle of [shell, shell.stdin as Socket, shell.stdout as Socket]) handle.unref();

  for (const deadline = Date.now() + START_TIMEOUT_MS; !failed && Date.now() < deadline; await pause(CHECK_MS)) {
    if (existsSync(socket)) return `unix://${socket}`;
  }
  shell.stdin.destroy();
  return undefined;
}
