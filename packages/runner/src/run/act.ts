import { BadInput, type Outcome } from "#evidence";
import type { ActOptions, Recording } from "../world/types.js";
import type { Execution } from "./execution.js";
import { classified, outcomeBehind } from "./outcomes.js";
import { isDead, type Scope, within } from "./scope.js";
import type { Task } from "./task.js";

/** What the code inside one `act` has set in motion. */
export class ActFrame {
  /** Controlled calls whose outcome the caller has not learned. */
  open = 0;
  mayHaveEffect = false;

  constructor(private readonly parent: ActFrame | undefined) {}

  count(calls: number): void {
    this.open += calls;
    this.parent?.count(calls);
  }

  markEffect(): void {
    this.mayHaveEffect = true;
    this.parent?.markEffect();
  }

  /** A call that is still on its way, as after a timeout, may take effect at any later time. */
  outcomeOf(error: unknown): Outcome {
    const outcome = this.open > 0 ? "unknown" : outcomeBehind(error);
    return outcome === "refused" && this.mayHaveEffect ? "error" : outcome;
  }
}

export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";

/** `act` and `observe` for a task. */
export function recordingFor(run: Execution, task: Task): Recording {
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
    if (!isDead(scope)) run.recorder.end(action, classified(options?.classify, error) ?? frame.outcomeOf(error), error);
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
