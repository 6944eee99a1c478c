import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { BadInput, checkOptionNames } from "#evidence";
import type { Life, StreamName } from "./life.js";
import { isListening, isPort } from "./ports.js";

/** What to wait for. Every part that is given must hold. */
export interface Readiness {
  /** A line of standard output or error that contains or matches this, later than the last one that was waited for. */
  line?: string | RegExp;
  /** A file that exists. A relative path starts at the process's folder. */
  file?: string;
  /** A loopback port that accepts connections. */
  port?: number;
  /** A probe of your own, such as a health check. It runs in real time, and to throw is to say "not yet". */
  check?(): boolean | PromiseLike<boolean>;
  /** Real milliseconds after which to give up. By default only the run's own timeout applies. */
  timeout?: number;
}

export interface Sighting {
  stream: StreamName;
  text: string;
  bytes?: Buffer;
}

const POLL_MS = 10;
const QUOTED_CHARACTERS = 1500;

export function describeReadiness(name: string, readiness: Readiness): string {
  const { line, file, port, check } = readiness ?? {};
  if (port !== undefined && !isPort(port))
    throw new BadInput(`"${name}": ready() needs a port from 1 to 65535, and got ${port}`);
  const parts = [
    line !== undefined && `the line ${typeof line === "string" ? JSON.stringify(line) : line}`,
    file !== undefined && `the file ${file}`,
    port !== undefined && `port ${port}`,
    check !== undefined && "its check",
  ].filter(Boolean);
  if (parts.length === 0) throw new BadInput(`"${name}": ready() needs { line }, { file }, { port } or { check }`);
  checkOptionNames(`"${name}": ready()`, readiness, ["line", "file", "port", "check", "timeout"]);
  return parts.join(" and ");
}

/** Resolves with the line, if one was asked for. Rejects, quoting the last output, if the process ends first. */
export async function untilReady(
  life: Life,
  name: string,
  cwd: string,
  readiness: Readiness,
): Promise<Sighting | undefined> {
  const { line, file, port, check, timeout = Infinity } = readiness;
  const deadline = performance.now() + timeout;
  let sighting: Sighting | undefined;
  for (let wasQuiet = false; ;) {
    const { exit } = life;
    if (line !== undefined) sighting ??= sight(life, line, wasQuiet);
    const holds =
      (line === undefined || sighting) &&
      (file === undefined || existsSync(resolve(cwd, file))) &&
      (port === undefined || (await isListening(port))) &&
      (check === undefined || (await (async () => check())().catch(() => false)));
    if (holds) return sighting;
    if (exit || performance.now() >= deadline) {
      const how = exit ? `ended with ${exit.signal ?? `code ${exit.code}`}` : `was not ready in ${timeout} ms`;
      const said = `${life.outputs.stdout.text}${life.outputs.stderr.text}`.trimEnd().slice(-QUOTED_CHARACTERS);
      const quote = said === "" ? "" : `. Its last output:\n${said}`;
      throw new Error(`${name} ${how} while waiting for ${describeReadiness(name, readiness)}${quote}`);
    }
    const before = performance.now();
    await life.change(POLL_MS);
    wasQuiet = performance.now() - before >= POLL_MS / 2;
  }
}

/** A line with no ending, such as a prompt, counts once the process has fallen quiet. */
function sight(life: Life, line: string | RegExp, unended: boolean): Sighting | undefined {
  const test = (text: string): boolean => (typeof line === "string" ? text.includes(line) : text.search(line) >= 0);
  for (const stream of ["stdout", "stderr"] as const) {
    const found = life.outputs[stream].match(test, unended);
    if (found) return { stream, ...found };
  }
  return undefined;
}
