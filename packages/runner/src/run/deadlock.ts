/** Decides that a run in which the kernel knows of nothing more will never go on. */
import type { Event } from "#evidence";
import type { Host } from "../host.js";
import type { Task } from "../kernel/task.js";
import { real } from "../node/real.js";
import { platform } from "../node/turns.js";
import { outside } from "../sources/scope.js";
import { unrefIdleConnections } from "../sources/sockets/source.js";

const POLL_MS = 10;
const NAMED_WAITERS = 5;

interface Stalled {
  readonly isVirtual: boolean;
  readonly settings: { timeout: number };
  readonly progress: number;
  readonly host: Host;
  excuse(milliseconds: number): void;
  deadlocked(): void;
}

/**
 * Ends the run as deadlocked once the process has nothing left that could wake it. Returns a function that cancels that.
 * With real time an unref'd timer may still do so, and is given half the timeout.
 */
export function awaitDeadlock(run: Stalled): () => void {
  const patience = run.isVirtual ? 0 : run.settings.timeout / 2;
  const whenIdle = (): (() => void) => outside(() => run.host.onIdle(idle));
  let quiet: { progress: number; since: number } | undefined;
  let cancel = whenIdle();
  const restore = run.isVirtual ? unrefIdleConnections() : undefined;

  function idle(): void {
    if (!quiet) run.excuse(patience);
    if (quiet?.progress !== run.progress) quiet = { progress: run.progress, since: real.now() };
    if (real.now() - quiet.since >= patience) return run.deadlocked();
    cancel();
    cancel = platform.setTimer(() => (cancel = whenIdle()), POLL_MS);
  }

  return () => (restore?.(), cancel());
}

/** The actors that still run or, if none does, the makers of the calls that are `open`. */
export function waitersAmong(running: Iterable<Task>, open: Event[]): { names: string; concerns: number[] } {
  const actors = [...running].filter(({ role }) => role === "actor").map(({ name }) => name);
  const all = [...new Set(actors.length > 0 ? actors : open.map(({ actor }) => actor))];
  const more = all.length > NAMED_WAITERS ? ` and ${all.length - NAMED_WAITERS} more` : "";
  return { names: all.slice(0, NAMED_WAITERS).join(", ") + more, concerns: open.map(({ id }) => id) };
}
