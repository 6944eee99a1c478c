/** How a worker's V8 is tuned. */
import { setFlagsFromString } from "node:v8";

/**
 * How many bytes of its bytecode a function runs before it is optimised. A search repeats the same code. Each mutant's
 * code runs briefly and is then dropped, so to optimise it early is mostly waste.
 */
const BUDGETS = { search: 20_000, mutants: 500_000 };

let isTuned = false;

/**
 * Call it once the user's code has loaded: under any flag of V8's, Node cannot use the compiled code that it ships, and
 * each thread takes twice as long to start. A flag that the compiler's thread reads twice, such as
 * `--max-inlined-bytecode-size`, must not be set here. V8 aborts if it changes in between.
 */
export function tuneV8(work: keyof typeof BUDGETS): void {
  if (isTuned) return;
  isTuned = true;
  // V8 sees the first runs' objects survive, and would then make every run's in the old generation.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Left to itself it is still at work on the scheduler when a search of 1,000 runs ends. Later versions have a middle
  // compiler for that.
  if (!process.versions.v8.startsWith("11.")) return;
  setFlagsFromString(`--interrupt-budget=${BUDGETS[work]}`);
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=150");
}
