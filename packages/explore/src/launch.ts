/** Starts a test runner, follows what its workers log, and ends one that is stuck. */
import { spawn } from "node:child_process";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { needProcessGroups } from "#evidence";
import { optionalPackage, type Project } from "#project";
import { CHANNEL, type Job, type Line, LOG_FILE, REQUEST_FILE } from "./channel.js";

const POLL_MS = 100;
const LAST_WORDS = 2000;
/** Node prints these as the inspector opens. */
const DEBUGGER_LINES = /^(?:Debugger listening|For help, see|Debugger attached).*\n/gm;
const STACK_LINES = /^\s+at .*\n/gm;
/** Round an uncaught error, Node prints the line that threw it and its own version. */
const CRASH_FRAME = /^\S+:\d+\n.*\n\s*\^+\n|^Node\.js v[\d.]+$/gm;
const REPORTER = fileURLToPath(new URL("./vitest/reporter.js", import.meta.url));

export interface Launch {
  /** Node's arguments. */
  args: string[];
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  vitest?: string;
}

export const jestProgram = (root: string): string =>
  join(optionalPackage("jest", "Running tests", [root]), "bin/jest.js");

/** The project's vitest with these arguments. With `joins`, its workers do the job for each test. */
export function vitestWith(root: string, args: readonly string[], joins: boolean): Launch {
  const folder = optionalPackage("vitest", "Running tests", [root]);
  const flags = ["--coverage.enabled=false", "--typecheck.enabled=false", "--bail=0", "--watch=false"];
  return {
    args: [join(folder, "vitest.mjs"), "run", ...args, ...flags, ...(joins ? [`--reporter=${REPORTER}`] : [])],
    vitest: folder,
  };
}

/**
 * Runs the runner to its end, and returns the last that it printed. `hear` gets each line of the log, while the
 * receipts that it names still exist.
 */
export async function launch(project: Project, how: Launch, job: Job, hear: (line: Line) => void): Promise<string> {
  needProcessGroups("Running a test suite");
  const folder = mkdtempSync(join(tmpdir(), "inquest-explore-"));
  writeFileSync(join(folder, REQUEST_FILE), JSON.stringify({ root: project.root, vitest: how.vitest, job }));
  const log = openSync(join(folder, LOG_FILE), "w+");
  // A group of its own, so that it can be ended with its workers and whatever their tests started.
  const child = spawn(process.execPath, how.args, {
    cwd: how.cwd,
    env: { ...process.env, NO_COLOR: "1", ...how.env, [CHANNEL]: folder },
    stdio: ["ignore", "ignore", "pipe"],
    detached: true,
  });
  const endAll = (): void => kill(-child.pid!);
  process.once("exit", endAll);
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    said = (said + text).replace(STACK_LINES, "").slice(-LAST_WORDS);
    if (job.kind === "replay" && job.debugPort !== undefined)
      process.stderr.write(text.match(DEBUGGER_LINES)?.join("") ?? "");
  });

  const deadlines = new Map<string, { pid: number; at: number }>();
  let unread = Buffer.alloc(0);
  function follow(): void {
    unread = Buffer.concat([unread, readFileSync(log)]);
    const end = unread.lastIndexOf("\n") + 1;
    const texts = unread.subarray(0, end).toString().split("\n").slice(0, -1);
    unread = unread.subarray(end);
    for (const line of texts.map((text) => JSON.parse(text) as Line)) {
      if (line.kind === "working" && line.limit)
        deadlines.set(line.name, { pid: line.pid, at: performance.now() + line.limit });
      else if ("name" in line && (line.kind !== "result" || line.isFinal)) deadlines.delete(line.name);
      hear(line);
    }
    for (const [name, { pid, at }] of deadlines) if (performance.now() > at && deadlines.delete(name)) kill(pid);
    if (project.interrupted) endAll();
  }

  let poll: NodeJS.Timeout | undefined;
  try {
    await new Promise((resolve, reject) => {
      child.on("exit", endAll).on("close", resolve).on("error", reject);
      poll = setInterval(() => void (async () => follow())().catch(reject), POLL_MS);
    });
    deadlines.clear();
    follow();
    return stripVTControlCharacters(said).replace(CRASH_FRAME, "").trim();
  } finally {
    clearInterval(poll);
    endAll();
    process.off("exit", endAll);
    closeSync(log);
    rmSync(folder, { recursive: true, force: true });
  }
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
