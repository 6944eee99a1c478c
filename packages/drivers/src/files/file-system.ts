/** `fs/promises`, as controlled calls on a volume. */
import * as fs from "node:fs";
import type * as promises from "node:fs/promises";
import { dirname } from "node:path";
import { BadInput } from "#evidence";
import { type Content, type Encoded, Handle, isData, millisecondsOf, optionsOf } from "./handle.js";
import { type Operation, typeOf, type Volume } from "./volume.js";

/** The part of `node:fs/promises` that `files` offers. */
export type FileSystem = Pick<typeof promises, "constants" | keyof ReturnType<typeof methodsOf>>;

type Path = fs.PathLike;
type Method = (...args: never[]) => Promise<unknown>;
type WriteOptions = Encoded<{ flag?: string | number; mode?: fs.Mode; signal?: AbortSignal }>;
type Traits<T> = Pick<Operation<T>, "kind" | "compound" | "output">;

const ALLOCATES = { kind: "allocate" } as const;

/** The rest of `fs/promises`. Left undefined, a call of one would be a `TypeError`, and so a FAIL of correct code. */
const ABSENT = Object.fromEntries(
  ["chown", "cp", "glob", "lchmod", "lchown", "lutimes", "opendir", "statfs", "watch"].map((method) => [
    method,
    (): never => {
      throw new BadInput(`the files driver has no ${method}(): put a function of your own under world.control`);
    },
  ]),
);

export const fileSystem = (volume: Volume): FileSystem =>
  ({ ...ABSENT, constants: fs.constants, ...methodsOf(volume) }) as unknown as FileSystem;

// The return type is left to inference, since its keys are the list of what is offered.
function methodsOf(volume: Volume) {
  const { inodes } = volume;
  let temporaries = 0;

  /** A call on one path. */
  const on =
    <A extends unknown[], T>(method: string, effect: (path: string, ...rest: A) => T, traits?: Traits<T>) =>
    async (given: Path, ...rest: A): Promise<T> => {
      const path = volume.locate(given);
      const input = [volume.show(path), ...rest];
      return volume.call({ method, input, effect: () => effect(path, ...rest), ...traits });
    };

  /** A call from one path to another. */
  const between =
    (method: string, effect: (from: string, to: string) => void) =>
    async (source: Path, target: Path): Promise<void> => {
      const [from, to] = [volume.locate(source), volume.locate(target)];
      const input = [volume.show(from), volume.show(to)];
      return volume.call({ method, input, effect: () => effect(from, to), ...ALLOCATES });
    };

  async function open(given: Path, flags: string | number = "r", mode?: fs.Mode): Promise<Handle> {
    const path = volume.locate(given);
    const creates = typeof flags === "string" ? /[wa]/.test(flags) : flags & fs.constants.O_CREAT;
    return volume.call({
      method: "open",
      input: [volume.show(path), flags],
      kind: creates ? "allocate" : "plain",
      effect: () => new Handle(volume, path, flags, mode),
      output: () => undefined,
    });
  }

  /** Two calls, as on a real system: between them others see the file empty, and a crash leaves it so. */
  const writer =
    (method: "writeFile" | "appendFile", usualFlag: string) =>
    async (file: Path | Handle, content: Content, options?: WriteOptions): Promise<void> => {
      if (!isData(content) && !(Symbol.iterator in Object(content) || Symbol.asyncIterator in Object(content))) {
        const error = new TypeError(
          `${method} needs a string, bytes or an iterable of them, and got ${typeof content}`,
        );
        throw Object.assign(error, { code: "ERR_INVALID_ARG_TYPE" });
      }
      if (file instanceof Handle) return file[method](content, options);
      const { flag = usualFlag, mode, signal } = optionsOf(options);
      signal?.throwIfAborted();
      return Handle.writeAndClose(await open(file, flag, mode), method, content, options);
    };

  const readPath = on("readFile", (path, options?: Encoded) => fs.readFileSync(path, options));
  const writeFile = writer("writeFile", "w");

  const removal =
    <A extends unknown[]>(remove: (path: string, ...rest: A) => void) =>
    (path: string, ...rest: A): void => {
      const wasThere = inodes && fs.existsSync(path);
      remove(path, ...rest);
      if (wasThere) volume.entryChanged(path);
    };

  const statter = (stat: typeof fs.statSync) => (path: string, options?: fs.StatOptions) =>
    volume.stats(stat(path, { bigint: options?.bigint ?? false })!);

  return {
    open,
    writeFile,
    appendFile: writer("appendFile", "a"),
    readFile: (file: Path | Handle, ...rest: [Encoded?]) =>
      file instanceof Handle ? file.readFile(...rest) : readPath(file, ...rest),

    async copyFile(from: Path, to: Path, mode = 0) {
      const content = await readPath(from);
      const flag = mode & fs.constants.COPYFILE_EXCL ? "wx" : "w";
      const permissions = fs.statSync(volume.locate(from), { throwIfNoEntry: false })?.mode;
      await writeFile(to, content, { flag, mode: permissions });
    },

    rename: between("rename", (from, to) => {
      fs.renameSync(from, to);
      inodes?.changed(fs.lstatSync(to).ino);
      volume.entryChanged(to);
      if (dirname(from) !== dirname(to)) volume.entryChanged(from);
    }),
    link: between("link", (from, to) => {
      fs.linkSync(from, to);
      inodes?.changed(fs.lstatSync(to).ino);
      volume.entryChanged(to);
    }),
    async symlink(target: Path, given: Path) {
      const path = volume.locate(given);
      const effect = (): void => {
        fs.symlinkSync(target, path);
        volume.made(path);
      };
      return volume.call({ method: "symlink", input: [String(target), volume.show(path)], effect, ...ALLOCATES });
    },

    mkdir: on(
      "mkdir",
      (path, options?: fs.Mode | fs.MakeDirectoryOptions) => {
        const first = fs.mkdirSync(path, options);
        const highest = typeof options === "object" && options?.recursive ? first : path;
        if (highest) for (let at = path; at.length >= highest.length; at = dirname(at)) volume.made(at);
        return first;
      },
      ALLOCATES,
    ),
    /** The names count up, so that equal runs get equal ones. */
    async mkdtemp(prefix: string) {
      const stem = volume.locate(`${prefix}x`).slice(0, -1);
      const effect = (): string => {
        let path;
        do path = stem + String(++temporaries).padStart(6, "0");
        while (fs.existsSync(path));
        fs.mkdirSync(path, 0o700);
        volume.made(path);
        return path;
      };
      return volume.call({ method: "mkdtemp", input: [volume.show(stem)], effect, ...ALLOCATES });
    },

    unlink: on("unlink", removal(fs.unlinkSync)),
    rmdir: on("rmdir", removal(fs.rmdirSync)),
    rm: on("rm", removal(fs.rmSync), { compound: true }),

    truncate: on("truncate", (path, length?: number) => {
      fs.truncateSync(path, length);
      inodes?.modified(fs.statSync(path).ino);
    }),
    chmod: on("chmod", (path, mode: fs.Mode) => {
      fs.chmodSync(path, mode);
      inodes?.changed(fs.statSync(path).ino);
    }),
    utimes: on("utimes", (path, atime: fs.TimeLike, mtime: fs.TimeLike) => {
      fs.utimesSync(path, atime, mtime);
      inodes?.changed(fs.statSync(path).ino, { atime: millisecondsOf(atime), mtime: millisecondsOf(mtime) });
    }),

    stat: on("stat", statter(fs.statSync), { output: volume.summary }),
    lstat: on("lstat", statter(fs.lstatSync), { output: volume.summary }),
    access: on("access", fs.accessSync),
    readlink: on("readlink", fs.readlinkSync),
    realpath: on("realpath", fs.realpathSync.native),
    readdir: on("readdir", (path, options?: Encoded) => fs.readdirSync(path, options) as (string | fs.Dirent)[], {
      output: (entries) => entries.map((each) => (each instanceof fs.Dirent ? [each.name, typeOf(each)] : each)),
    }),
  } satisfies Partial<Record<keyof typeof promises, Method>>;
}
