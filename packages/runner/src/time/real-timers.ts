/** The timers that code has set outside virtual time, as a module does while it loads. */

type Timer = NodeJS.Timeout & { _destroyed: boolean; _idleTimeout: number };

const LEAST_PRUNED = 64;

let timers: Timer[] = [];
let pruneAt = LEAST_PRUNED;

function prune(): void {
  timers = timers.filter((timer) => !timer._destroyed);
  pruneAt = Math.max(LEAST_PRUNED, 2 * timers.length);
}

export function noteRealTimer(timer: unknown): void {
  if (timers.push(timer as Timer) >= pruneAt) prune();
}

/** Whether one is pending that was set for no longer than this. */
export function hasRealTimer(milliseconds: number): boolean {
  prune();
  return timers.some((timer) => timer._idleTimeout <= milliseconds);
}
