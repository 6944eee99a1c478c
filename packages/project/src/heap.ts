import { setFlagsFromString } from "node:v8";

/**
 * Has this process collect garbage sooner. Left to itself, V8 lets a heap grow to four times what is live, and a long
 * history is all live. It is for our own processes: a library must not retune its caller's.
 */
export function keepHeapTight(): void {
  setFlagsFromString("--heap-growing-percent=25");
}
