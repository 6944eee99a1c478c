import { setFlagsFromString } from "node:v8";

/** Later versions have a middle compiler that makes this needless, and lack some of the flags. */
let isNeeded = process.versions.v8.startsWith("11.");

/**
 * Has V8 compile sooner, and in smaller pieces. Left to itself it is still optimising the scheduler when a search of
 * 1,000 runs ends; this takes a fifth off such a search. It is for our own processes: a library must not retune its
 * caller's.
 */
export function compileEagerly(): void {
  if (!isNeeded) return;
  isNeeded = false;
  setFlagsFromString("--always-sparkplug");
  setFlagsFromString("--interrupt-budget=20000");
  setFlagsFromString("--max-inlined-bytecode-size=60");
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=150");
}
