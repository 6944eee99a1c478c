const BRAND = Symbol.for("inquest.bad-input");

/** Something that the user gave us cannot be used. Commands print its message, with no stack, and exit 2. */
export class BadInput extends Error {
  override readonly name = "BadInput";

  get [BRAND](): true {
    return true;
  }
}

/** It knows an error from a second copy of this package too, and is not fooled by a user's class of the same name. */
export const isBadInput = (error: unknown): error is BadInput => error instanceof Error && BRAND in error;

/** Refuses an option that is not known: a misspelt `faults` would leave a PASS that tried none. */
export function checkOptionNames(owner: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== "object" || options === null) throw new BadInput(`${owner}: its options must be an object`);
  const stray = Object.keys(options).find((key) => !known.includes(key));
  if (stray !== undefined) throw new BadInput(`${owner}: "${stray}" is not one of ${known.join(", ")}`);
}

/** Refuses at once what could not be cleaned up after. */
export function needProcessGroups(what: string): void {
  if (process.platform !== "win32") return;
  throw new BadInput(`${what} needs process groups, to end all that it starts, and Windows has none: use WSL`);
}

/** The message of anything that can be thrown. */
export function messageOf(thrown: unknown): string {
  try {
    return thrown instanceof Error ? String(thrown.message) : String(thrown);
  } catch {
    return "a value that cannot be printed";
  }
}

const FILE_TROUBLES: Record<string, string> = {
  ENOENT: "no such file or folder",
  EISDIR: "is a folder, not a file",
  ENOTDIR: "a part of the path is not a folder",
  EEXIST: "a file is in the way",
  EACCES: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file is larger than the system allows",
};

/** Runs file calls on a user's path, and turns what the system refuses into `BadInput` that names the path. */
export function onFile<T>(path: string, calls: () => T): T {
  try {
    return calls();
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === undefined || syscall === undefined) throw error;
    throw new BadInput(`${path}: ${FILE_TROUBLES[code] ?? messageOf(error)}`, { cause: error });
  }
}
