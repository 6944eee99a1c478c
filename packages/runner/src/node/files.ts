/**
 * Hands each asynchronous system call of `node:fs` to a gate. It works on the binding under that module, so callbacks,
 * promises, handles and streams all come through it, even by functions that a library took earlier.
 */
import fs from "node:fs";
import { createHook } from "node:async_hooks";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import type { Callable } from "../shapes.js";
import { need, replace } from "./replace.js";
import { patchWholeFiles, type WholeFileCall, wholeFileCall } from "./whole-files.js";

/** A file that is open, or about to be. */
export interface OpenFile {
  path: string;
  /** The `readFile` or `writeFile` that opened it, if one did. */
  openedBy: WholeFileCall | undefined;
  /** The gate's own. */
  note?: string | undefined;
}

export interface SystemCall {
  /** Such as `open`, `write` or `rename`. */
  syscall: string;
  /** What it touches, as absolute paths. */
  paths: string[];
  writes: boolean;
  /** The descriptor that it works on, if any. */
  fd: number | undefined;
  /** The flags of an `open` or a `copyFile`, or `RECURSIVE` for such a `mkdir`. */
  flags: number;
}

export interface FileCall extends SystemCall {
  file: OpenFile | undefined;
  /** Does the real thing. It is called at most once. */
  perform(): Promise<unknown>;
  /** Each of these runs the caller's callback, or settles its promise. */
  succeed(value: unknown): void;
  fail(error: unknown): void;
}

export interface FileGate {
  /** Whether the running code's calls concern the gate. */
  watches(): boolean;
  /** Takes charge of a call. */
  begin(call: FileCall): void;
  /** Hears of a synchronous call that succeeded, and may change its result in place. */
  didSync?(call: SystemCall, result: unknown): void;
}

interface Request {
  oncomplete: Callable;
}

interface Binding {
  FSReqCallback: new () => Request;
  FileHandle: { prototype: object };
  kUsePromises: symbol;
}

/** For each of the binding's functions: which arguments are files, whether it writes, and its usual name. */
type Signature = [files: number[], writes: boolean, syscall?: string];

const reading = "access read fstat stat lstat statfs readdir readlink realpath fsync fdatasync close";
const writing = "ftruncate rmdir mkdir unlink chmod fchmod chown fchown lchown utimes futimes lutimes mkdtemp";
const SIGNATURES: Record<string, Signature> = {
  ...Object.fromEntries(reading.split(" ").map((key) => [key, [[0], false]])),
  ...Object.fromEntries(writing.split(" ").map((key) => [key, [[0], true]])),
  open: [[0], false],
  openFileHandle: [[0], false, "open"],
  readBuffers: [[0], false, "read"],
  writeBuffer: [[0], true, "write"],
  writeBuffers: [[0], true, "write"],
  writeString: [[0], true, "write"],
  rename: [[0, 1], true],
  link: [[1], true],
  symlink: [[1], true],
  copyFile: [[1, 0], true],
};
/** Not every Node has these. */
const NEWER_SIGNATURES: Record<string, Signature> = {
  writeFileUtf8: [[0], true, "write"],
  rmSync: [[0], true, "unlink"],
  cpSyncCopyDir: [[1], true, "mkdir"],
  cpSyncOverrideFile: [[1], true, "write"],
  readdirRecursive: [[0], false, "readdir"],
};

export const RECURSIVE = 1;
const DONE_AT_ONCE = 1;

const openFiles = new Map<number, OpenFile>();

export const fdOf = (opened: unknown): number => (typeof opened === "number" ? opened : (opened as { fd: number }).fd);

const pathOf = (file: unknown): string =>
  typeof file === "number" ? (openFiles.get(file)?.path ?? `descriptor ${file}`) : resolve(String(file));

function describe(key: string, [files, writes, syscall = key]: Signature, args: unknown[]): SystemCall {
  const given = syscall === "open" ? args[1] : syscall === "copyFile" ? args[2] : undefined;
  const flags = given !== undefined ? Number(given) : syscall === "mkdir" && args[2] === true ? RECURSIVE : 0;
  return {
    syscall,
    paths: files.map((at) => pathOf(args[at])),
    writes: writes || (flags & (fs.constants.O_CREAT | fs.constants.O_TRUNC)) !== 0,
    fd: typeof args[0] === "number" ? args[0] : undefined,
    flags,
  };
}

export function patchFiles(gate: FileGate): void {
  const binding = fsBinding();

  /** Gives the call to the gate. Returns what the binding would. */
  function hand(call: SystemCall, file: OpenFile | undefined, args: unknown[], invoke: () => unknown): unknown {
    const request = args.find((arg) => arg instanceof binding.FSReqCallback) as Request | undefined;
    const noted = (result: unknown): unknown => {
      if (call.syscall === "open") openFiles.set(fdOf(result), file!);
      // Callbacks of `stat` are given an array that the next call fills anew.
      return result instanceof Float64Array || result instanceof BigInt64Array ? result.slice() : result;
    };
    if (!request) {
      const perform = (): Promise<unknown> => new Promise((done) => done(invoke())).then(noted);
      return new Promise((succeed, fail) => gate.begin({ ...call, file, perform, succeed, fail }));
    }
    const { oncomplete } = request;
    return gate.begin({
      ...call,
      file,
      perform: () =>
        new Promise((done, fail) => {
          request.oncomplete = (error, result) => (error ? fail(error) : done(noted(result)));
          invoke();
        }),
      succeed: (value) => oncomplete.apply(request, value === undefined ? [null] : [null, value]),
      fail: (error) => oncomplete.call(request, error),
    });
  }

  const isAsync = (args: unknown[]): boolean =>
    args.some((arg) => arg === binding.kUsePromises || arg instanceof binding.FSReqCallback);

  const newer = Object.entries(NEWER_SIGNATURES).filter(([key]) => key in binding);
  for (const [key, signature] of [...Object.entries(SIGNATURES), ...newer]) {
    replace(binding, key, (original) => (...args) => {
      if (!gate.watches()) {
        if (key === "close") openFiles.delete(args[0] as number);
        return original.apply(binding, args);
      }
      const call = describe(key, signature, args);
      const file =
        call.syscall === "open" ? { path: call.paths[0]!, openedBy: wholeFileCall() } : openFiles.get(call.fd!);
      if (key === "close") openFiles.delete(call.fd!);
      if (isAsync(args)) return hand(call, file, args, () => original.apply(binding, args));
      const result = original.apply(binding, args);
      // Some of Node 20's functions put their error in their last argument.
      if ((args.at(-1) as { errno?: number } | undefined)?.errno !== undefined) return result;
      if (key === "open") openFiles.set(result as number, file!);
      gate.didSync?.(call, result);
      return result;
    });
  }

  const closing = new WeakSet<object>();
  // A web stream that is cancelled closes its handle twice, and Node aborts if the held `close` comes second.
  replace(
    binding.FileHandle.prototype,
    "shutdown",
    (shutdown) =>
      function (this: object, request) {
        return closing.has(this) ? DONE_AT_ONCE : shutdown.call(this, request);
      },
  );
  replace(
    binding.FileHandle.prototype,
    "close",
    (close) =>
      function (this: object) {
        const fd = fdOf(this);
        closing.add(this);
        const [call, file] = [describe("close", SIGNATURES["close"]!, [fd]), openFiles.get(fd)];
        openFiles.delete(fd);
        return gate.watches() ? hand(call, file, [], () => close.call(this)) : close.call(this);
      },
  );

  // An open folder has a binding of its own, which only its handle leads to.
  for (const [key, syscall] of Object.entries({ read: "readdir", close: "close" })) {
    replace(
      folderPrototype(),
      key,
      (original) =>
        function (this: object, ...args) {
          if (!gate.watches() || !isAsync(args)) return original.apply(this, args);
          const call = { syscall, paths: [], writes: false, fd: undefined, flags: 0 };
          return hand(call, undefined, args, () => original.apply(this, args));
        },
    );
  }
  const opening = (path: unknown, perform: FileCall["perform"], succeed: Callable, fail: Callable): void => {
    const paths = [pathOf(path)];
    gate.begin({
      syscall: "opendir",
      paths,
      writes: false,
      fd: undefined,
      flags: 0,
      file: undefined,
      perform,
      succeed,
      fail,
    });
  };
  const { opendir } = fs.promises;
  replace(fs.promises, "opendir", (original) => (path, options) => {
    if (!gate.watches()) return original(path, options);
    return new Promise((done, fail) => opening(path, () => opendir(path as string, options as object), done, fail));
  });
  replace(fs, "opendir", (original) => (...args) => {
    const [path, options] = args.slice(0, -1);
    const callback = args.at(-1) as Callable;
    if (!gate.watches() || typeof callback !== "function") return original(...args);
    return opening(
      path,
      () => opendir(path as string, options as object),
      (dir) => callback(null, dir),
      callback,
    );
  });

  patchWholeFiles(() => gate.watches(), "WriteFileJob" in binding);
  syncBuiltinESMExports();
}

export function fsBinding(): Binding {
  const { noDeprecation = false } = process;
  // Under --pending-deprecation the warning would be about our code, in the user's output.
  Reflect.set(process, "noDeprecation", true);
  try {
    const binding = (process as unknown as { binding(name: string): Binding }).binding("fs");
    need(binding.FSReqCallback && binding.kUsePromises, "its file system works in an unknown way");
    return binding;
  } catch (error) {
    need(false, `its file system cannot be reached (${(error as Error).message})`);
    throw error;
  } finally {
    Reflect.set(process, "noDeprecation", noDeprecation);
  }
}

let folderHandle: object | undefined;

function folderPrototype(): object {
  if (!folderHandle) {
    const hook = createHook({
      init: (_id, type, _trigger, resource) => void (type === "DIRHANDLE" && (folderHandle = resource)),
    });
    hook.enable();
    fs.opendirSync(import.meta.dirname).closeSync();
    hook.disable();
  }
  need(folderHandle, "its folders open in an unknown way");
  return Object.getPrototypeOf(folderHandle) as object;
}
