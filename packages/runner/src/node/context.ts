/**
 * A value that follows code across `await` and callbacks, as `AsyncLocalStorage`'s does. The hook that carries it also
 * sees Node begin real work.
 */
import { type AsyncHook, AsyncResource, createHook, executionAsyncResource } from "node:async_hooks";
import { promiseHooks } from "node:v8";

const CONTEXT = Symbol("inquest.context");
const OURS = "INQUEST";

/** The context of our own code and of transports. It keeps real time, and no run sees it. */
export const OUTSIDE = Object.freeze({ isOutside: true });

export const isOutside = (context: object | undefined): boolean => context !== undefined && "isOutside" in context;

interface Carrier {
  [CONTEXT]?: object | undefined;
}

/** Hears of each resource other than a promise as it is made, before Node has filled it in. */
export type ResourceListener = (id: number, type: string, resource: object) => void;

let listener: ResourceListener | undefined;

export const onResource = (given: ResourceListener): void => void (listener = given);

let made = 0;
let reactions = 0;

/** Rises with every promise, timer and request that is made. */
export const resourcesMade = (): number => made;

/** Rises with those, and with each reaction to a promise. */
export const activity = (): number => made + reactions;

const resourceHook = createHook({
  init(id, type, _trigger, resource: Carrier) {
    const context = (resource[CONTEXT] = currentContext());
    if (type === "PROMISE") return;
    made++;
    if (type !== OURS && !isOutside(context)) listener?.(id, type, resource);
  },
});

/** For each promise whose reaction is running: the resource that lends it a place, and what that held before. */
const lent: (object | undefined)[] = [];

const carryAcrossPromises = {
  init(promise: object): void {
    made++;
    (promise as Carrier)[CONTEXT] = (executionAsyncResource() as Carrier)[CONTEXT];
  },
  before(promise: object): void {
    const resource = executionAsyncResource() as Carrier;
    reactions++;
    lent.push(resource[CONTEXT], resource);
    resource[CONTEXT] = (promise as Carrier)[CONTEXT];
  },
  after(): void {
    // The reaction that set the hooks had no `before`.
    if (lent.length > 0) (lent.pop() as Carrier)[CONTEXT] = lent.pop();
  },
};

/** With any async hook, Node gives each promise an id and a scope, which takes a sixth of a run. Ours need neither. */
function enableWithoutPromises(hook: AsyncHook): void {
  const isNeededByOthers = Object.getOwnPropertySymbols(Promise.resolve()).some((key) => key !== CONTEXT);
  const { createHook: original } = promiseHooks;
  if (!isNeededByOthers) promiseHooks.createHook = () => () => undefined;
  hook.enable();
  promiseHooks.createHook = original;
}

/** Begins to carry contexts. Returns a function that ends that. */
export function carryContexts(): () => void {
  enableWithoutPromises(resourceHook);
  const stop = promiseHooks.createHook(carryAcrossPromises);
  return () => {
    while (lent.length > 0) carryAcrossPromises.after();
    stop();
    resourceHook.disable();
  };
}

/** The context in which a promise or another async resource was made. */
export const contextOf = (resource: object): object | undefined => (resource as Carrier)[CONTEXT];

export const currentContext = (): object | undefined => (executionAsyncResource() as Carrier)[CONTEXT];

/** Runs a function, and all that follows from it, in a context. */
export function within<T>(context: object | undefined, fn: () => T): T {
  const resource = executionAsyncResource() as Carrier;
  const before = resource[CONTEXT];
  resource[CONTEXT] = context;
  try {
    return fn();
  } finally {
    resource[CONTEXT] = before;
  }
}

/** Gives a resource another context from now on, by default the resource whose callback is running. */
export function enter(context: object | undefined, resource: object = executionAsyncResource()): void {
  (resource as Carrier)[CONTEXT] = context;
}

/** Runs a function in real time, unseen by the scheduler. */
export const outside = <T>(fn: () => T): T => within(OUTSIDE, fn);

/** Remembers users' `AsyncLocalStorage` as it is now, to run code with it later in `context`. */
export function capture(context: object | undefined): AsyncResource {
  const resource: AsyncResource & Carrier = new AsyncResource(OURS, { requireManualDestroy: true });
  resource[CONTEXT] = context;
  return resource;
}

const awaited = new Map<number, () => void>();
/** It costs time on every callback, so it is on only while one is awaited. */
const callbackHook = createHook({ before: (id) => awaited.get(id)?.() });

/** Calls `notice` before each callback of a resource. Returns a function that ends that. */
export function beforeCallback(id: number, notice: () => void): () => void {
  if (awaited.size === 0) enableWithoutPromises(callbackHook);
  awaited.set(id, notice);
  return () => void (awaited.delete(id) && awaited.size === 0 && callbackHook.disable());
}
