import { BadInput } from "#evidence";
import { recordingFor } from "./act.js";
import type { Execution } from "../run/execution.js";
import { within } from "../sources/scope.js";
import type { Task } from "../kernel/task.js";
import { listenerOf } from "./callbacks.js";
import type { Callable } from "../shapes.js";
import type { Background, BackgroundContext } from "./types.js";

export function background(run: Execution, name: string, body: (context: BackgroundContext) => unknown): Background {
  if (typeof name !== "string" || typeof body !== "function") {
    throw new BadInput("background() needs a name, then a function");
  }
  let task: Task | undefined;
  let controller: AbortController | undefined;

  function start(): void {
    const life = (task = run.newTask(name, "background", task?.counts));
    const { signal } = (controller = new AbortController());
    const scope = { run, task: life, act: undefined, call: undefined };
    const bind = ((handler: Callable) => listenerOf(scope, handler)) as BackgroundContext["bind"];
    run.start(life, () => body({ signal, bind, ...recordingFor(run, life) }), ignore);
  }

  const record = (fault: string): void => run.recorder.fault(fault, run.scopeFor().task.name, name);

  function crash(): void {
    if (!task || task.dead) return;
    record("crash");
    run.crash(task);
  }

  if (run.phase === "setup") run.atStart.push(start);
  else if (run.phase === "actors") start();
  run.atEnd.push(() => {
    if (task && !task.dead) within({ run, task, act: undefined, call: undefined }, () => controller!.abort());
  });
  return {
    crash,
    restart() {
      if (run.phase !== "actors") return;
      crash();
      record("restart");
      start();
    },
  };
}

const ignore = (): void => undefined;
