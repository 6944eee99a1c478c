import { spawn } from "node:child_process";
import type { Socket } from "node:net";

export interface CleanUpScript {
  /** Makes the script's next `read` succeed. */
  sendLine(): void;
  cancel(): void;
}

/**
 * Starts a shell script that can clean up after this process even if it is killed: a `read` in it fails once this
 * process has gone. Values reach it as arguments, never as text of the script. Call it outside the run's scope.
 */
export function startCleanUpScript(script: string, ...args: string[]): CleanUpScript {
  const child = spawn("/bin/sh", ["-c", script, "inquest-clean-up", ...args], {
    cwd: "/",
    detached: true,
    env: { PATH: `/usr/bin:/bin:${process.env["PATH"] ?? ""}` },
    stdio: ["pipe", "ignore", "ignore"],
  });
  // It is a last resort: where there is no shell, the run goes on without it.
  child.on("error", () => undefined).unref();
  const input = (child.stdin as Socket | undefined)?.on("error", () => undefined).unref();
  return { sendLine: () => void input?.write("\n"), cancel: () => void child.kill("SIGKILL") };
}
