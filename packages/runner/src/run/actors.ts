/** A run's actors: how they are cast and started, and how those that never end are named. */
import { type Event, isBadInput, messageOf } from "#evidence";
import { checkActors } from "../scenario.js";
import { castOf } from "../troupe.js";
import type { World } from "../world/types.js";
import { recordingFor } from "./act.js";
import type { Execution } from "./execution.js";
import { within } from "./scope.js";
import type { Task } from "./task.js";

const NAMED_WAITERS = 5;

/** Makes each actor's start a step. The record that it returns gets their results as they end. */
export function startActors(run: Execution, system: unknown, world: World): Record<string, unknown> {
  const { actors, name: scenarioName } = run.scenario;
  const { input } = run.plan;
  const results: Record<string, unknown> = {};
  let cast: ReturnType<typeof checkActors>;
  try {
    const given = typeof actors === "function" ? within(run.scopeFor(), () => actors(input)) : actors;
    cast = checkActors(given, `scenario "${scenarioName}"`);
  } catch (error) {
    if (isBadInput(error)) run.misused(error);
    else run.cutShort("setup-error", `actors() threw: ${messageOf(error)}`, { error });
    return results;
  }
  run.phase = "actors";
  for (const start of run.atStart) start();
  const startActor = (entry: (typeof cast)[number]): void => {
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
  cast.forEach((entry) => castOf(entry, world).forEach(startActor));
  return results;
}

/** The actors that still run or, if none does, the makers of the calls that are `open`. */
export function waitersAmong(running: Iterable<Task>, open: Event[]): { names: string; concerns: number[] } {
  const actors = [...running].filter(({ role }) => role === "actor").map(({ name }) => name);
  const all = [...new Set(actors.length > 0 ? actors : open.map(({ actor }) => actor))];
  const more = all.length > NAMED_WAITERS ? ` and ${all.length - NAMED_WAITERS} more` : "";
  return { names: all.slice(0, NAMED_WAITERS).join(", ") + more, concerns: open.map(({ id }) => id) };
}
