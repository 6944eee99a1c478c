/** For tests: scratch projects that depend on the built package, and its commands as real processes. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const ROOT = resolve(import.meta.dirname, "..");
export const CLI = join(ROOT, "dist/packages/cli/src/main.js");

/** A folder with these files, removed when the test ends. */
export function scratch(files: Record<string, string | Uint8Array> = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "inquest-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** A scratch project in which `inquest`, fast-check and vitest are installed. */
export function project(files: Record<string, string | Uint8Array> = {}): string {
  const folder = scratch({ "package.json": '{ "type": "module" }', ...files });
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  symlinkSync(ROOT, join(folder, "node_modules/inquest"));
  for (const name of ["fast-check", "vitest"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name));
  }
  return folder;
}

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
  /** Standard output, parsed. */
  readonly json: unknown;
}

export interface Launch {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Written to standard input, which is then closed. */
  input?: string | Uint8Array;
}

/** Starts a program. Await the result for its end; `child` is the process meanwhile. */
export function launch(
  program: string,
  args: string[],
  { cwd = ROOT, env, input = "" }: Launch = {},
): Promise<Ended> & { child: ChildProcessWithoutNullStreams } {
  const child = spawn(program, args, { cwd, env: { ...process.env, NO_COLOR: "1", GITHUB_ACTIONS: "", ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => (output[name] += text));
  }
  child.stdin.on("error", () => undefined).end(input);
  const ended = new Promise<Ended>((done, fail) => {
    child.on("error", fail).on("close", (code) => {
      done(Object.defineProperty({ code, ...output }, "json", { get: () => JSON.parse(output.stdout) }) as Ended);
    });
  });
  return Object.assign(ended, { child });
}

/** Runs the built `inquest` command. */
export const inquest = (args: string[], options?: Launch): ReturnType<typeof launch> =>
  launch(process.execPath, [CLI, ...args], options);

/** The text of the files in `examples/`, by name, for a scratch project. */
export function examples(): Record<string, string> {
  const names = readdirSync(join(ROOT, "examples")).filter((name) => name.endsWith(".ts"));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(ROOT, "examples", name), "utf8")]));
}

/** Replaces text in a file of a scratch project. Throws if the text is not there. */
export function edit(folder: string, file: string, find: string, replace: string): void {
  const text = readFileSync(join(folder, file), "utf8");
  if (!text.includes(find)) throw new Error(`${file} does not hold ${find}`);
  writeFileSync(
    join(folder, file),
    text.replaceAll(find, () => replace),
  );
}

/** Packs the built package, and returns the file's path. */
export async function tarball(): Promise<string> {
  const folder = scratch();
  const { code, stderr } = await launch("npm", ["pack", "--ignore-scripts", "--pack-destination", folder]);
  if (code !== 0) throw new Error(stderr);
  return join(folder, readdirSync(folder)[0]!);
}
