/** Tells a run when its code waits for a peer. A write to an open socket makes no async resource, so no hook sees it. */
import { executionAsyncResource } from "node:async_hooks";
import { ChildProcess } from "node:child_process";
import { Socket } from "node:net";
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
function before<T extends object>(prototype: T, key: string, notice: (self: T) => void): void {
  const original = Reflect.get(prototype, key) as (...args: unknown[]) => unknown;
  Reflect.set(prototype, key, function (this: T, ...args: unknown[]) {
    notice(this);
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

  // Inside a run, undici's shared timer would be virtual, and would die with that run.
  const realFetch = globalThis.fetch;
  globalThis.fetch = function fetch(...args) {
    // What an ended run left behind stays with that run's answer, which by then refuses.
    const answer = activeFetch ?? scopeOf(executionAsyncResource())?.run.fetch;
    if (answer) return answer(...args);
    const scope = currentScope();
    if (!scope) return realFetch(...args);
    begin(args, scope);
    return outside(() => realFetch(...args)).finally(() => end(args));
  };
}
