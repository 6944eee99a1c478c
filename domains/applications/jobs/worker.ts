import { setTimeout as sleep } from "node:timers/promises";
import { type Lease, LEASE_MS, queue } from "./queue.js";

const POLL_MS = 30_000;

export type Finish = (lease: Lease) => Promise<void>;

/** The bug: the lease can run out between the check and the write, and another worker then does the job as well. */
export const checkThenFinish: Finish = async (lease) => {
  if (await queue.renew(lease)) await queue.finish(lease.job);
};

export const finishWithToken: Finish = (lease) => queue.finish(lease.job, lease.token);

/** Does jobs until none is left, or the signal aborts. A heartbeat keeps the lease for as long as a job takes. */
export async function work(
  perform: (job: string) => Promise<void>,
  finish: Finish,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const lease = await queue.take();
    if (lease === "empty") return;
    if (lease === "all taken") {
      await sleep(POLL_MS, undefined, { signal });
      continue;
    }
    const heartbeat = setInterval(() => void queue.renew(lease), LEASE_MS / 3);
    await perform(lease.job).finally(() => clearInterval(heartbeat));
    await finish(lease);
  }
}
