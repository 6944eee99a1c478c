/** `readFile`, `writeFile` and `appendFile`, each of which is several system calls. */
import fs from "node:fs";
import type { Callable } from "../shapes.js";
import { replace } from "./replace.js";

export interface WholeFileCall {
  name: keyof typeof FLAGS;
  /** Node is reading a module. */
  isImport: boolean;
}

interface Options {
  flag?: string | number;
  mode?: number;
  signal?: AbortSignal;
  filter?: unknown;
}

const FLAGS = { readFile: "r", writeFile: "w", appendFile: "a" };

let current: WholeFileCall | undefined;

/** The call that is opening its file at this moment, if any. */
export const wholeFileCall = (): WholeFileCall | undefined => current;

/** Node 20's loader goes through the public function. */
const isLoader = (path: unknown): boolean =>
  path instanceof URL && String(new Error().stack).includes("node:internal/modules/esm/load:");

const isPath = (value: unknown): value is fs.PathLike =>
  typeof value === "string" || value instanceof URL || value instanceof Uint8Array;

/**
 * `hasJobs` says that this Node opens, writes and closes in one native job. The file is empty meanwhile all the same, so
 * it is then opened here, which makes Node take one call at a time.
 */
export function patchWholeFiles(watches: () => boolean, hasJobs: boolean): void {
  for (const name of Object.keys(FLAGS) as WholeFileCall["name"][]) {
    for (const owner of [fs, fs.promises]) {
      const inParts = owner === fs ? withDescriptor : withHandle;
      replace(owner, name, (original) => (...args) => {
        if (!watches()) return original(...args);
        const outer = current;
        current ??= { name, isImport: isLoader(args[0]) };
        try {
          const options = Object(args[name === "readFile" ? 1 : 2]) as Options;
          const hasData = name === "readFile" || typeof args[1] === "string" || ArrayBuffer.isView(args[1]);
          const isSound = isPath(args[0]) && hasData && (owner !== fs || typeof args.at(-1) === "function");
          if (!hasJobs || !isSound || options.signal?.aborted) return original(...args);
          return inParts(original, args, options.flag ?? FLAGS[name], options.mode);
        } finally {
          current = outer;
        }
      });
    }
  }
  // So too for a tree, which is copied in one job unless it has a filter.
  for (const owner of hasJobs ? [fs, fs.promises] : []) {
    replace(owner, "cp", (original) => (from, to, ...rest) => {
      const [options, ...callback] = typeof rest[0] === "function" ? [{}, ...rest] : rest;
      if (!watches()) return original(from, to, ...rest);
      return original(
        from,
        to,
        { ...(options as object), filter: (options as Options)?.filter ?? (() => true) },
        ...callback,
      );
    });
  }
}

function withDescriptor(original: Callable, [path, ...rest]: unknown[], flag: string | number, mode?: number): void {
  const callback = rest.pop() as Callable;
  fs.open(path as fs.PathLike, flag, mode, (error, fd) => {
    if (error) return void callback(error);
    original(fd, ...rest, (failure: unknown, ...result: unknown[]) =>
      fs.close(fd, (late) => (failure || late ? callback(failure ?? late) : callback(null, ...result))),
    );
  });
}

async function withHandle(
  original: Callable,
  [path, ...rest]: unknown[],
  flag: string | number,
  mode?: number,
): Promise<unknown> {
  const handle = await fs.promises.open(path as fs.PathLike, flag, mode);
  try {
    return await original(handle, ...rest);
  } finally {
    await handle.close();
  }
}
