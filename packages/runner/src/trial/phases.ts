/** One run, from `setup` to its clean-ups. */
import { type IncidentName, isBadInput, messageOf, type Run } from "#evidence";
import { Step } from "../kernel/step.js";
import { callIn, type Execution } from "../run/execution.js";
import type { Scenario } from "../scenario.js";
import { adoptModuleTimers } from "../sources/module-timers.js";
import { recordingFor } from "../world/act.js";
import { worldOf } from "../world/world.js";
import { startActors } from "./actors.js";
import { fireLeftovers, hasLeftovers } from "./leftovers.js";

/** A clean-up gets this long even if the scenario's timeout is shorter. */
const LEAST_CLEAN_UP_MS = 2000;

/** Throws `BadInput` if the scenario misuses the API. Anything else that goes wrong is an incident in the run. */
export async function execute(run: Execution, scenario: Scenario): Promise<Run> {
  const { kernel, recorder } = run;
  const { input } = run.plan;
  const world = worldOf(run);
  const context = run.contextFor(run.own);
  let result: unknown;

  /** Runs a piece of the scenario's own code to its end, with timers firing as it needs them. */
  function runOwn(incident: IncidentName | undefined, what: string, body: () => unknown): Promise<void> {
    const { phase } = run;
    let done = false;
    const driving = kernel.drive(() => done);
    const ended = (value: unknown): void => {
      done = true;
      result = value;
      kernel.changed();
    };
    callIn(context, body, ended, (error) => {
      if (run.phase !== phase) return;
      if (isBadInput(error)) run.misused(error);
      else if (incident) run.cutShort(incident, `${what} threw: ${messageOf(error)}`, { error });
      else ended(THREW);
    });
    return driving;
  }

  run.allow(scenario.timeout);
  if (run.isVirtual) adoptModuleTimers(run);
  await runOwn("setup-error", "setup", () => scenario.setup(world));
  const system = result;
  if (!run.wasCutShort) {
    const results = context.runInAsyncScope(() => startActors(run, scenario, system, world));
    if (!run.wasCutShort) await kernel.drive(() => run.unfinished === 0);
    if (!run.wasCutShort && scenario.settle) await letPass(run, scenario.settle);
    run.enter("inspect");
    const { act, observe } = recordingFor(run, run.own);
    const look = (): unknown => scenario.inspect!({ system, input, results, act, observe });
    const beforeFirst = recorder.count;
    if (!run.wasCutShort && scenario.inspect) await runOwn("inspect-error", "inspect", look);
    const afterFirst = recorder.count;

    if (!run.wasCutShort && scenario.settle === undefined && hasLeftovers(run)) {
      await fireLeftovers(run);
      const beforeSecond = recorder.count;
      if (!run.wasCutShort && run.didIo && scenario.inspect) {
        await runOwn(undefined, "inspect", look);
        if (result === THREW) recorder.forgetSince(beforeSecond);
        else recorder.markLooks([beforeFirst, afterFirst], [beforeSecond, recorder.count]);
      }
    }
  }
  run.enter("cleanup");
  for (let cleanUp = run.cleanUps.pop(); cleanUp; cleanUp = run.cleanUps.pop()) {
    run.allow(Math.max(scenario.timeout, LEAST_CLEAN_UP_MS));
    await runOwn("cleanup-error", "a clean-up", cleanUp);
  }
  const made = run.end();
  if (run.badInput) throw run.badInput;
  return made;
}

const THREW = Symbol("threw");

/** Lets time pass with every task still at work. */
function letPass(run: Execution, milliseconds: number): Promise<void> {
  let hasPassed = false;
  const fire = (): void => ((hasPassed = true), run.kernel.changed());
  const step = new Step(run.own, "timer", "settle", 0, { mortal: false, fire });
  step.delay = milliseconds;
  step.isForced = true;
  const driving = run.kernel.drive(() => hasPassed && run.unfinished === 0 && !run.kernel.hasReadyTimer);
  if (!run.isVirtual) run.allow(run.settings.timeout + milliseconds);
  run.kernel.offer(step);
  return driving;
}
