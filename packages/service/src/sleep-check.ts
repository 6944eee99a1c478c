/** Tells from outside that a process has nothing to do. It serves where no agent can: in another language, or an addon. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setImmediate as turn, setTimeout as sleep } from "node:timers/promises";

/** Without Linux's `/proc`, silence has to do. A runtime takes less than this between two statements. */
const SILENCE_MS = 25;
/** A thread that never sleeps must not hold up the run. */
const PATIENCE_MS = 1000;

const hasProc = existsSync("/proc/self/schedstat");

/** How often each thread of these processes and their descendants has run, or nothing if one is running now. */
function sleepers(pids: number[]): string | undefined {
  let counts = "";
  for (const pid of pids) {
    try {
      for (const thread of readdirSync(`/proc/${pid}/task`)) {
        const read = (file: string): string => readFileSync(`/proc/${pid}/task/${thread}/${file}`, "latin1");
        if (/\) [RD] [^)]*$/.test(read("stat"))) return undefined;
        counts += read("schedstat");
        pids.push(...read("children").split(" ").filter(Boolean).map(Number));
      }
    } catch {
      // It has ended.
    }
  }
  return counts;
}

/** Resolves once every thread sleeps, and what they wrote before that has been read. */
export async function untilAsleep(pids: () => number[], isWanted: () => boolean): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  do await sleep(hasProc ? 1 : SILENCE_MS);
  while (hasProc && isWanted() && performance.now() < deadline && !areAsleep(pids));
  await turn();
  await turn();
}

/** Whether a thread is at work just now. Only Linux shows it. */
export const isAwake = (pids: number[]): boolean => hasProc && sleepers(pids) === undefined;

/** One pass could miss work that is handed to a thread that it has already looked at. */
function areAsleep(pids: () => number[]): boolean {
  const first = sleepers(pids());
  return first !== undefined && first === sleepers(pids());
}
