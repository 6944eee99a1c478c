/**
 * A thread that notices when the worker's own has been held for too long. The inspector can run code on a thread that
 * is spinning, so even then the worker gets to say what it had recorded.
 */
import { Session } from "node:inspector";
import { workerData } from "node:worker_threads";

export interface Watch {
  /** A counter that rises with each new allowance, and that allowance in milliseconds. 0 is no limit. */
  shared: Int32Array;
  /** An expression that makes the worker give up. */
  rescue: string;
}

const POLL_MS = 100;
/** Room for a run's own timer, which ends it in good order if the thread is free. */
const GRACE_MS = 1000;
/** A thread that is blocked in a system call never hears the inspector. */
const RESCUE_MS = 5000;

const { shared, rescue } = workerData as Watch;
let seen = -1;
let waited = 0;
let rescuing: number | undefined;

setInterval(() => {
  const counter = Atomics.load(shared, 0);
  const allowance = Atomics.load(shared, 1);
  waited = counter === seen ? waited + POLL_MS : 0;
  seen = counter;
  // A rescue that has begun takes a new allowance, to judge and hand over the run.
  if (allowance === 0 || waited < allowance + GRACE_MS + (counter === rescuing ? RESCUE_MS : 0)) return;
  if (rescuing !== undefined) process.kill(process.pid, "SIGKILL");
  rescuing = counter;
  const session = new Session();
  session.connectToMainThread();
  session.post("Runtime.evaluate", { expression: rescue });
}, POLL_MS);
