/**
 * How a worker's V8 is tuned. It is set at the start: the compiler's thread reads some limits twice, and aborts the
 * process if one has changed in between.
 */
import { availableParallelism } from "node:os";

/** Node's number of threads for V8's compiler and collector. On 2 cores they would take most of the machine. */
const USUAL_THREADS = 4;

/**
 * Has V8 optimise sooner, in smaller pieces, and drop no request to. Left to itself it is still at work on the scheduler
 * when a search of 1,000 runs ends. Later versions have a middle compiler for that, and lack some of the flags.
 */
const eager = (budget: number): string[] => [
  "--concurrent-recompilation-queue-length=256",
  `--interrupt-budget=${budget}`,
  "--max-inlined-bytecode-size=60",
  "--max-inlined-bytecode-size-cumulative=150",
];

/**
 * How many bytes of its bytecode a function runs before it is optimised. A search repeats the same code. Each mutant's
 * code runs briefly and is then dropped, so to optimise it early is mostly waste.
 */
const BUDGETS = { search: 20_000, mutants: 500_000 };

export type Tuning = keyof typeof BUDGETS;

/** There are as many for one tuning as for another. */
export const v8Flags = (tuning: Tuning = "search"): string[] => [
  `--v8-pool-size=${Math.min(USUAL_THREADS, Math.max(1, availableParallelism() - 1))}`,
  // V8 sees the first runs' objects survive, and would then make every run's in the old generation.
  "--no-allocation-site-pretenuring",
  ...(process.versions.v8.startsWith("11.") ? eager(BUDGETS[tuning]) : []),
];
