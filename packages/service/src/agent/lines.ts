/**
 * Finds the line of the service that a statement comes from. A pool or a query builder writes from a callback of its
 * own, so the stacks that led there are searched too.
 */
import { readFileSync } from "node:fs";
import { isAbsolute, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { stacksBehind } from "#runner/node";
import type { Origin } from "./messages.js";

type Frame = NonNullable<Origin["frame"]>;

interface Located {
  frame: Frame;
  /** Its package, unless it is the service's own code. */
  from: string | undefined;
}

const OUR_FOLDER = fileURLToPath(new URL("../../../", import.meta.url));
const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+?):(\d+):\d+\)?$/gm;
const PACKAGE = /.*[/\\]node_modules[/\\]((?:@[^/\\]+[/\\])?[^/\\]+)/;
const DEPTH = 40;
const MOST_PARSED = 5000;

function stackHere(): string {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = DEPTH;
  const { stack } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return String(stack);
}

function* stacks(): Generator<string> {
  yield stackHere();
  yield* stacksBehind();
}

function framesIn(stack: string): Located[] {
  return [...stack.matchAll(FRAME)].flatMap(([, place, line]) => {
    const file = place!.startsWith("file:") ? fileURLToPath(place!) : place!;
    if (!isAbsolute(file) || file.startsWith(OUR_FOLDER)) return [];
    return [{ frame: { file, line: Number(line) }, from: PACKAGE.exec(file)?.[1]!.replace(sep, "/") }];
  });
}

/** One statement after another has the same stacks behind it. */
const parsed = new Map<string, Located[]>();

function framesOf(stack: string): Located[] {
  if (parsed.size > MOST_PARSED) parsed.clear();
  return parsed.get(stack) ?? parsed.set(stack, framesIn(stack)).get(stack)!;
}

function dependenciesOf(cwd: string): string[] {
  try {
    return Object.keys(JSON.parse(readFileSync(join(cwd, "package.json"), "utf8")).dependencies);
  } catch {
    return [];
  }
}

let dependencies: string[] | undefined;

/**
 * The nearest line outside `node_modules`. A service that only configures a package has none, and gets the nearest
 * in a package that it names, other than the store's own client.
 */
export function lineHere(cwd: string, hasClient: boolean): Frame | undefined {
  const frames: Located[] = [];
  for (const stack of stacks()) {
    const found = framesOf(stack);
    const own = found.find(({ from }) => from === undefined);
    if (own) return own.frame;
    frames.push(...found);
  }
  const client = hasClient && frames[0]?.from;
  const named = (dependencies ??= dependenciesOf(cwd)).filter((name) => name !== client);
  return frames.find(({ from }) => named.includes(from!))?.frame;
}
