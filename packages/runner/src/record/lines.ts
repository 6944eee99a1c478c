import { existsSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";

const OUR_FOLDER = fileURLToPath(new URL("../../../", import.meta.url));
const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+?):(\d+):\d+\)?$/;

const existing = new Map<string, boolean>();

/** A package's source map may name a file outside `node_modules`, where its author had it. TypeORM's do. */
const exists = (file: string): boolean => existing.get(file) ?? existing.set(file, existsSync(file)).get(file)!;

/** The innermost place in a stack that is in the user's own code. */
export function userFrame(stack: string): { file: string; line: number } | undefined {
  for (const text of stack.split("\n")) {
    const [, place, line] = FRAME.exec(text) ?? [];
    const file = place?.startsWith("file:") ? fileURLToPath(place) : place?.replace(/\?inquest.*$/, "");
    if (file && isAbsolute(file) && !file.startsWith(OUR_FOLDER) && !file.includes(`${sep}node_modules${sep}`)) {
      if (exists(file)) return { file, line: Number(line) };
    }
  }
  return undefined;
}

/** Whether an error was made by a package's code, or by Node's. */
export const isLibrarys = (error: unknown): boolean =>
  error instanceof Error && !userFrame(/^\s+at .*/m.exec(String(error.stack))?.[0] ?? "");

export function callerStack(): string {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 40;
  const { stack } = new Error();
  Error.stackTraceLimit = limit;
  return String(stack);
}

/** The innermost place on the present stack that is in the user's own code. */
export const callerFrame = (): ReturnType<typeof userFrame> => userFrame(callerStack());

/** Whether a function was called by a project's or a library's code, and not by Node's or ours. */
export function isCalledByUsers(fn: (...args: never[]) => unknown): boolean {
  const { stackTraceLimit, prepareStackTrace } = Error;
  const holder: { stack?: string | null } = {};
  Error.stackTraceLimit = 1;
  Error.prepareStackTrace = (_error, [frame]) => frame?.getFileName();
  Error.captureStackTrace(holder, fn);
  const { stack: place } = holder;
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  const file = place?.startsWith("file:") ? fileURLToPath(place) : place;
  return !!file && isAbsolute(file) && !file.startsWith(OUR_FOLDER);
}

/** A frame as `file:line`, within the project. */
export const sourceOf = (frame: ReturnType<typeof userFrame>, root: string): string | undefined =>
  frame && `${relative(root, frame.file).replaceAll(sep, "/")}:${frame.line}`;
