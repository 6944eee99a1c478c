/**
 * The state behind one `files` driver. Each effect is a synchronous system call, so it is over before the next step
 * is chosen, and a run never waits for the thread pool.
 */
import * as fs from "node:fs";
import { constants } from "node:os";
import { dirname, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Outcome } from "#evidence";
import type { Driver, FaultOptions, Strike } from "#runner";
import { Inodes } from "./inodes.js";

/**
 * - `crash`: the calling task stops for good, just before the call.
 * - `torn-write`: it stops in the middle of a write, leaving a first part of the bytes.
 * - `ENOSPC`: a call that needs room fails. A write leaves a first part of the bytes.
 * - `EIO`: the call fails, and has no effect.
 * - `delay`: the call, or its reply, is held while the clock moves.
 */
export type FileFault = (typeof FAULTS.write)[number];

const FAULTS = {
  plain: ["crash", "EIO", "delay"],
  allocate: ["crash", "EIO", "delay", "ENOSPC"],
  write: ["crash", "EIO", "delay", "ENOSPC", "torn-write"],
} as const;

const MESSAGES = { EIO: "i/o error", ENOSPC: "no space left on device", EBADF: "bad file descriptor" };

export interface Operation<T> {
  method: string;
  /** The arguments, as they are recorded. */
  input: unknown[];
  /** Which faults make sense for it. */
  kind?: keyof typeof FAULTS;
  /** It is several system calls, so an error does not prove that it had no effect. */
  compound?: boolean | undefined;
  /** A write is told how many of its bytes reach the file. */
  effect(share: (length: number) => number): T;
  output?(result: Awaited<T>): unknown;
}

export function systemError(code: keyof typeof MESSAGES, syscall: string): NodeJS.ErrnoException {
  const error = new Error(`${code}: ${MESSAGES[code]}, ${syscall}`);
  return Object.assign(error, { errno: -constants.errno[code], code, syscall });
}

const whole = (length: number): number => length;
const refused = (): Outcome => "refused";

export class Volume {
  /** Only virtual time has any. */
  readonly inodes: Inodes | undefined;
  /** What closes each file that is still open. */
  readonly closers = new Set<() => void>();
  readonly #channel: ReturnType<Driver["channel"]>;
  #isClosed = false;

  constructor(
    private readonly driver: Driver,
    private readonly name: string,
    readonly folder: string,
    options: FaultOptions<FileFault>,
  ) {
    this.#channel = driver.channel(name, options, FAULTS.write);
    this.inodes = driver.time === "virtual" ? new Inodes() : undefined;
    driver.defer(() => {
      this.#isClosed = true;
      for (const close of this.closers) close();
    });
  }

  /** A relative path starts at the scratch folder. */
  locate(path: fs.PathLike): string {
    const text = path instanceof URL ? fileURLToPath(path) : path instanceof Uint8Array ? path.toString() : path;
    return text === "" ? text : resolve(this.folder, text);
  }

  /** A located path as it is recorded. */
  show(path: string): string {
    if (path === this.folder) return ".";
    return path.startsWith(this.folder + sep) ? path.slice(this.folder.length + 1) : path;
  }

  /** Makes an operation a controlled call. */
  call<T>(operation: Operation<T>): Promise<Awaited<T>> {
    const { method, input, kind = "plain", compound, output } = operation;
    return this.#channel.call<T>({
      name: `${this.name}.${method}`,
      input,
      faults: FAULTS[kind],
      classify: kind === "write" || compound ? undefined : refused,
      effect: (strike) => this.#perform(operation, strike),
      output,
    });
  }

  /** Stamps the folder in which an entry has come or gone. */
  entryChanged(path: string): void {
    this.inodes?.modified(fs.statSync(dirname(path)).ino);
  }

  /** Stamps a new file or folder. */
  made(path: string): void {
    this.inodes?.created(fs.lstatSync(path).ino);
    this.entryChanged(path);
  }

  stats<S extends fs.Stats | fs.BigIntStats>(stats: S): S {
    return this.inodes?.disguise(stats) ?? stats;
  }

  /** What is recorded of a `stat`. */
  readonly summary = (stats: fs.Stats | fs.BigIntStats): unknown => ({
    type: typeOf(stats),
    size: stats.size,
    ...(this.inodes && { mtimeMs: stats.mtimeMs }),
  });

  #perform<T>({ method, kind, effect }: Operation<T>, strike: Strike | undefined): T {
    if (this.#isClosed) throw new Error(`${this.name}.${method} was called after its run had ended`);
    if (!strike) return effect(whole);
    const { fault, amount } = strike;
    if (kind === "write" && (fault === "torn-write" || fault === "ENOSPC"))
      effect((length) => Math.max(0, Math.min(length - 1, Math.floor(amount * length))));
    if (fault === "EIO" || fault === "ENOSPC") throw systemError(fault, method);
    this.driver.crashCaller();
    return new Promise(() => undefined) as T;
  }
}

export const typeOf = (entry: Pick<fs.Stats, "isFile" | "isDirectory" | "isSymbolicLink">): string =>
  entry.isFile() ? "file" : entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "other";
