/**
 * Keeps secrets out of a schedule, and the schedule fit to follow. An actor `customer-1` that calls `secret` on that text
 * has a name that turns secret after its first step. A replay could not tell at that step which placeholder will be its
 * own, so the schedule calls it by its number.
 */
import type { Choice } from "#evidence";
import type { Kernel } from "../kernel/kernel.js";
import type { Task } from "../kernel/task.js";
import type { Recorder } from "./recorder.js";

const MARK = "⟦actor ";

/** The aliases in each schedule that has been followed. */
const used = new WeakMap<readonly Choice[], Set<string>>();

/** The lives of a background task share one. */
const aliasOf = ({ name }: Task, tasks: Task[]): string => `${MARK}${tasks.findIndex((each) => each.name === name)}⟧`;

/** Gives a new task its alias, if the schedule knows it by that. */
export function followAlias(task: Task, tasks: Task[], schedule: readonly Choice[]): void {
  if (!used.has(schedule))
    used.set(schedule, new Set(schedule.filter(({ actor }) => actor.startsWith(MARK)).map(({ actor }) => actor)));
  const aliases = used.get(schedule)!;
  if (aliases.size > 0 && aliases.has(aliasOf(task, tasks))) task.stepName = aliasOf(task, tasks);
}

/** The run's schedule, less the secrets that were named after the steps that hold them. */
export function concealedSchedule(kernel: Kernel, recorder: Recorder, tasks: Task[]): Choice[] {
  const late = tasks.filter(({ name, role }) => role !== "scenario" && recorder.masked(name) !== name);
  const aliases = new Map(late.map((task) => [task.name, aliasOf(task, tasks)]));
  kernel.script?.conceal((text) => recorder.masked(text));
  return kernel.schedule.choices.map((choice) => {
    const { actor, point, name } = choice;
    const isOurWord = point === "start" || point === "timer" || point === "random";
    return { ...choice, actor: aliases.get(actor) ?? actor, name: isOurWord ? name : recorder.masked(name) };
  });
}
