import { isBadInput, messageOf } from "#evidence";
import { membersOf } from "../actor-group.js";
import type { Execution } from "../run/execution.js";
import { checkActors, type Scenario } from "../scenario.js";
import { recordingFor } from "../world/act.js";
import type { World } from "../world/types.js";

/** Makes each actor's start a step. The record that it returns gets their results as they end. */
export function startActors(
  run: Execution,
  scenario: Scenario,
  system: unknown,
  world: World,
): Record<string, unknown> {
  const { actors, name: scenarioName } = scenario;
  const { input } = run.plan;
  const results: Record<string, unknown> = {};
  let entries: ReturnType<typeof checkActors>;
  try {
    entries =
      typeof actors === "function"
        ? checkActors(actors(input), `scenario "${scenarioName}"`)
        : (Object.entries(actors) as typeof entries);
  } catch (error) {
    if (isBadInput(error)) run.misused(error);
    else run.cutShort("setup-error", `actors() threw: ${messageOf(error)}`, { error });
    return results;
  }
  run.enter("actors");
  const startActor = (entry: (typeof entries)[number]): void => {
    const { 0: name, 1: actor } = entry;
    const task = run.newTask(name, "actor");
    const { act, observe } = recordingFor(run, task);
    results[name] = undefined;
    run.countUnfinished(task, 1);
    run.start(
      task,
      () => actor({ system, input, act, observe }),
      (result) => {
        if (!task.dead) results[name] = result;
        run.countUnfinished(task, -1);
      },
    );
  };
  entries.forEach((entry) => membersOf(entry, world).forEach(startActor));
  return results;
}
