/** Tells a run when its code waits for a peer. A write to an open socket makes no async resource, so no hook sees it. */
import { executionAsyncResource } from "node:async_hooks";
import { ChildProcess } from "node:child_process";
import { Socket } from "node:net";
import { Worker } from "node:worker_threads";
import type { Execution } from "../run/execution.js";
import { currentScope, outside, type Scope, scopeOf } from "../run/scope.js";
import { isControlledLine } from "./lines.js";
import type { Traffic } from "./traffic.js";

const waiters = new WeakMap<object, Traffic>();

function begin(key: object, scope: Scope | undefined): void {
  if (scope?.run.scenario.time !== "virtual") return;
  const { traffic } = scope.run.scheduler;
  waiters.set(key, traffic);
  traffic.beginWait(key, scope);
}

function end(key: object): void {
  waiters.get(key)?.endWait(key);
}

/** Runs `notice` before each call of a prototype's method. */
function before<T extends object>(prototype: T, key: string, notice: (self: T, first: unknown) => void): void {
  const original = Reflect.get(prototype, key) as (...args: unknown[]) => unknown;
  Reflect.set(prototype, key, function (this: T, ...args: unknown[]) {
    notice(this, args[0]);
    return original.apply(this, args);
  });
}

let activeFetch: typeof fetch | undefined;

/** Has global `fetch` answered by `answer` for a run, even through a reference that a module took as it loaded. */
export function takeOverFetch(run: Execution, answer: typeof fetch): void {
  activeFetch = run.fetch = answer;
  run.cleanUps.unshift(() => (activeFetch = undefined));
}

export function watchPeers(): void {
  before(Socket.prototype as Socket & { server?: unknown; _isStdio?: boolean }, "_writeGeneric", (socket) => {
    if (socket.server || socket._isStdio) return;
    const scope = currentScope();
    if (scope) begin(socket, scope);
    else waiters.get(socket)?.noteWrite(socket);
  });
  // A pooled connection must behave alike in the run that opened it and in later ones, where its callbacks have no scope.
  const { push } = Socket.prototype;
  Socket.prototype.push = function (this: Socket, chunk, encoding) {
    waiters.get(this)?.endWait(this, chunk !== null);
    return isControlledLine(this) ? outside(() => push.call(this, chunk, encoding)) : push.call(this, chunk, encoding);
  };
  before(Socket.prototype, "_destroy", end);

  // A program started in `setup` is a server; one started by an actor is work that it waits for.
  before(ChildProcess.prototype, "spawn", (child) => {
    const scope = currentScope();
    if (scope?.run.phase !== "actors") return;
    begin(child, scope);
    child.once("close", () => end(child));
  });

  watchThreads();
  watchCompilers();
  watchFetch();
}

let hasHooksThread = false;

/** Whether this process loads modules by a way that the scheduler sees. */
export const seesImports = (): boolean => hasHooksThread;

/** V8 compiles WebAssembly on threads of its own, and tells no hook. */
function watchCompilers(): void {
  const wasm = Reflect.get(globalThis, "WebAssembly") as Record<string, (...args: unknown[]) => Promise<unknown>>;
  for (const key of wasm ? ["compile", "instantiate"] : []) {
    const compile = wasm[key]!;
    wasm[key] = (...args) => {
      const work = compile(...args);
      const run = currentScope()?.run;
      if (run?.scenario.time === "virtual") run.scheduler.traffic.hold(work);
      return work;
    };
  }
}

function watchThreads(): void {
  /** A thread that an actor starts is work that it waits for, to its end. An older one owes an answer to each message. */
  const started = new WeakSet<Worker>();
  /** Ends the wait for the thread of Node's module hooks. */
  const loads = new WeakMap<Worker, () => void>();

  process.on("worker", (thread) => {
    const scope = currentScope();
    if (scope?.run.phase !== "actors") return;
    started.add(thread);
    begin(thread, scope);
  });
  before(Worker.prototype, "emit", (thread, event) => {
    if (event === "exit" || (event === "message" && !started.has(thread))) end(thread);
  });

  // A lazy `import()` asks the hooks' thread, which always answers. Node unrefs that thread when nothing is owed.
  before(Worker.prototype, "postMessage", (thread, message) => {
    const scope = currentScope();
    if (thread.constructor.name !== "InternalWorker") return begin(thread, scope);
    if (scope?.run.scenario.time !== "virtual" || !(message as { port?: unknown }).port || loads.has(thread)) return;
    hasHooksThread = true;
    scope.run.scheduler.traffic.hold(new Promise<void>((resolve) => loads.set(thread, resolve)));
  });
  before(Worker.prototype, "unref", (thread) => {
    loads.get(thread)?.();
    loads.delete(thread);
  });
}

/** Runs work in real time, and has the caller wait for it as for a peer. */
function waitFor<T>(scope: Scope, work: () => Promise<T>): Promise<T> {
  begin(work, scope);
  return outside(work).finally(() => end(work));
}

/** A response's body is still on its way when `fetch` resolves. */
function watchBody(response: Response): Response {
  for (const key of ["arrayBuffer", "blob", "formData", "json", "text"] as const) {
    const read = response[key].bind(response) as () => Promise<unknown>;
    const value = (): Promise<unknown> => {
      const scope = currentScope();
      return scope ? waitFor(scope, read) : read();
    };
    Object.defineProperty(response, key, { value, writable: true, configurable: true });
  }
  return response;
}

function watchFetch(): void {
  // Inside a run, undici's shared timer would be virtual, and would die with that run.
  const realFetch = globalThis.fetch;
  globalThis.fetch = function fetch(...args) {
    // What an ended run left behind stays with that run's answer, which by then refuses.
    const answer = activeFetch ?? scopeOf(executionAsyncResource())?.run.fetch;
    if (answer) return answer(...args);
    const scope = currentScope();
    return scope ? waitFor(scope, () => realFetch(...args)).then(watchBody) : realFetch(...args);
  };
}
