/**
 * Tells a deadlock from a wait on a real timer. One that is unref'd, such as a batcher's that its module started as it
 * loaded, lets the process fall idle, and may still wake an actor.
 */
import { hasRealTimer } from "../time/real-timers.js";
import { real } from "../time/real.js";
import type { Execution } from "./execution.js";

const POLL_MS = 10;
const LONGEST_WAIT_MS = 5000;

/** Scenarios whose timers had their chance, and woke nobody. Shrinking a deadlock must not wait in every run. */
const deadlocking = new WeakSet<object>();

/** Ends the run as deadlocked once nothing can wake it. Returns a function that cancels that. */
export function awaitDeadlock(run: Execution): () => void {
  const { scenario, recorder, host } = run;
  const isLive = scenario.time === "real";
  const patience = Math.min(scenario.timeout / 2, isLive ? Infinity : LONGEST_WAIT_MS);
  let quiet: { events: number; since: number } | undefined;
  let cancel = host.onIdle(idle);

  function idle(): void {
    if (deadlocking.has(scenario) || !(isLive || hasRealTimer(patience))) return run.deadlocked();
    if (!quiet) run.excuse(patience);
    if (quiet?.events !== recorder.count) quiet = { events: recorder.count, since: real.now() };
    if (real.now() - quiet.since >= patience) {
      deadlocking.add(scenario);
      return run.deadlocked();
    }
    cancel();
    const timer = real.setTimeout(() => (cancel = host.onIdle(idle)), POLL_MS);
    cancel = () => real.clearTimeout(timer);
  }

  return () => cancel();
}
