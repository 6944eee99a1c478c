import { availableParallelism } from "node:os";
import { setFlagsFromString } from "node:v8";

/** Later versions have a middle compiler that makes this needless, and lack some of the flags. */
let isNeeded = process.versions.v8.startsWith("11.");

/** Node's number of threads for V8's compiler and collector. */
const USUAL_THREADS = 4;

/**
 * What must be set as a worker starts. On 2 cores the usual threads would take most of the machine from the runs, and
 * V8 drops a request to optimise when 8 are waiting.
 */
export const STARTING_FLAGS: readonly string[] = [
  `--v8-pool-size=${Math.min(USUAL_THREADS, Math.max(1, availableParallelism() - 1))}`,
  ...(isNeeded ? ["--concurrent-recompilation-queue-length=256"] : []),
];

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
  // Not `--max-inlined-bytecode-size`. The compiler's thread reads that twice for one function, and aborts the process
  // if it has fallen in between.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=150");
}
