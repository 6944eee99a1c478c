/** The stacks that led to the running code, across promises and callbacks. */
import { createHook, executionAsyncResource } from "node:async_hooks";

const ORIGIN = Symbol("inquest.origin");
const FRAMES = 30;
/** An ORM may pass a query through this many promises before it writes it. */
const MOST_HOPS = 200;

interface Origin {
  /** V8 makes it text only when it is read. */
  stack?: string;
  before: Origin | undefined;
}

type Carrier = { [ORIGIN]?: Origin };

const hook = createHook({
  init(_id, _type, _trigger, resource: Carrier) {
    const origin = (resource[ORIGIN] = { before: (executionAsyncResource() as Carrier)[ORIGIN] });
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = FRAMES;
    Error.captureStackTrace(origin);
    Error.stackTraceLimit = limit;
  },
});

/** It costs a stack for each promise, until the function that it returns is called. */
export function keepStacks(): () => void {
  hook.enable();
  return () => void hook.disable();
}

/** The latest first. */
export function* stacksBehind(): Generator<string> {
  let origin = (executionAsyncResource() as Carrier)[ORIGIN];
  for (let hops = 0; origin && hops < MOST_HOPS; hops++, origin = origin.before) yield String(origin.stack);
}
