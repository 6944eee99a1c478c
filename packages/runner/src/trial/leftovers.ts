/** The timers that the actors leave behind. A process would stay alive for them, so what they do is judged too. */
import type { Step } from "../kernel/step.js";
import type { Execution } from "../run/execution.js";
import { VirtualTimer } from "../sources/timers.js";

/** A timer that sets itself again never ends. So only this many more may be set, and only this much time passes. */
const BOUND = { timers: 100, milliseconds: 3_600_000 };

const isLeftover = ({ work }: Step): boolean => work instanceof VirtualTimer && work.isLeftover;

const leftoversOf = ({ kernel }: Execution): Step[] => kernel.timers().filter(isLeftover);

export const hasLeftovers = (run: Execution): boolean => run.kernel.hasTimers && leftoversOf(run).length > 0;

/** Fires them, and waits for the calls that they make. Afterwards `run.didIo` says whether they made any. */
export async function fireLeftovers(run: Execution): Promise<void> {
  const { kernel } = run;
  const { clock } = kernel;
  const [until, mostSet] = [clock.now + BOUND.milliseconds, clock.count + BOUND.timers];
  run.enter("actors");
  run.didIo = false;
  let next: Step | undefined;
  await kernel.drive(() => {
    if (run.unfinished > 0) return false;
    // Past real I/O that nobody waits for any more, a timer would cost its whole length.
    if (clock.count > mostSet || kernel.status === "waiting") return true;
    if (!next || next.isOver || !isLeftover(next)) next = leftoversOf(run).findLast(({ at }) => at <= until);
    return next === undefined;
  });
  if (!run.wasCutShort && leftoversOf(run).length > 0) {
    run.notes.push(
      "Some timers that the actors left behind were not fired: they keep setting more, lie over an hour ahead, or wait behind real I/O.",
    );
  }
  run.enter("inspect");
}
