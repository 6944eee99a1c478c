import { type Action, BadInput, type Outcome } from "#evidence";
import type { Task } from "../kernel/task.js";
import { classified } from "../record/outcomes.js";
import { isThenable } from "../shapes.js";
import { ActFrame } from "../sources/act-frame.js";
import { isDead, type RunContext, type Scope, within } from "../sources/scope.js";

export interface ActOptions {
  /** Says what a thrown error means, where you know better: `refused` if it provably had no effect. */
  classify?(error: unknown): Exclude<Outcome, "ok"> | undefined;
}

export interface Recording {
  /** Records a call and its outcome, then returns or rethrows. */
  act<O>(name: string, input: unknown, fn: () => O, options?: ActOptions): Promise<Awaited<O>>;
  /** Records a copy of the value as it is at this moment. */
  observe(name: string, value: unknown): void;
}

/** `act` and `observe` for a task. */
export function recordingFor(run: RunContext, task: Task): Recording {
  return {
    act: (name, input, fn, options) => act(run.scopeFor(task), name, input, fn, options) as Promise<never>,
    observe: (name, value) => observe(run.scopeFor(task), name, value),
  };
}

export function observe(scope: Scope, name: string, value: unknown): void {
  if (typeof name !== "string") throw new BadInput("observe() needs a name, then a value");
  if (!isDead(scope)) scope.run.recorder.observe(name, scope.task.name, value);
}

function act(scope: Scope, name: string, input: unknown, fn: () => unknown, options?: ActOptions): Promise<unknown> {
  if (typeof name !== "string" || typeof fn !== "function") {
    throw new BadInput("act() needs a name, an input and a function, in that order");
  }
  if (isDead(scope)) return new Promise(() => undefined);
  const { run, task, call } = scope;
  const frame = new ActFrame(scope.act);
  const action = run.recorder.begin("action", name, task.name, input);
  const succeed = (output: unknown): unknown => {
    if (!isDead(scope)) run.recorder.end(action, "ok", output);
    return output;
  };
  const fail = (error: unknown): Promise<never> => {
    if (isDead(scope)) return Promise.reject(error);
    const stated = classified(options?.classify, error);
    const outcome = stated ?? frame.outcomeOf(error);
    if (!stated && outcome === "refused") (action as Action).inferred = true;
    run.recorder.end(action, outcome, error);
    return Promise.reject(error);
  };

  try {
    return within({ run, task, act: frame, call }, () => {
      const result = fn();
      return isThenable(result) ? Promise.resolve(result).then(succeed, fail) : Promise.resolve(succeed(result));
    });
  } catch (error) {
    return fail(error);
  }
}
