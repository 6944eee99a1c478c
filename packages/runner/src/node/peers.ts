/** Child processes, threads and message ports: what is sent to one, and what comes from it. */
import { ChildProcess } from "node:child_process";
import type { EventEmitter } from "node:events";
import Module from "node:module";
import type { Readable } from "node:stream";
import threads, { BroadcastChannel, type MessageChannel, MessagePort, Worker } from "node:worker_threads";
import type { Callable } from "../shapes.js";
import { before, need, replace, symbolOf } from "./replace.js";

/** `output` is bytes from a child's pipe, `end` is the end of one, and `exit` is the peer's own. */
export type Arrival = "output" | "end" | "message" | "exit";

export interface PeerGate {
  /** The running code has started a child, which has this many pipes to read, or a thread. */
  started(peer: object, kind: "child" | "worker", title: string, pipes: number): void;
  /** The running code has sent something, and `peer` may answer. `isNear` says that it is in this thread. */
  asked(peer: object, kind: "child" | "worker" | "port", isNear?: boolean): void;
  /** The running code may have woken a thread through shared memory, which no message shows. */
  nudged(thread: object): void;
  /** Something has come. Says whether the gate will call `deliver`; if not, the caller does. */
  arrived(peer: object, what: Arrival, deliver: () => void): boolean;
  /** Something will come of a port within a turn of the event loop. */
  soon(): void;
  /** A message was taken with no event. */
  taken(peer: object): void;
  /** The running code is loading a module. Returns a function to call at the end, if it concerns the gate. */
  loading(): (() => void) | undefined;
  /** The running code has done what cannot be a step. */
  unscheduled(what: string): void;
}

export function patchPeers(gate: PeerGate): void {
  patchChildren(gate);
  patchThreads(gate);
  patchPorts(gate);
}

/** Lets the gate hold the calls of a method that `arrivalOf` names. */
function holdCalls(
  gate: PeerGate,
  peer: object | undefined,
  owner: object,
  key: PropertyKey,
  arrivalOf: (...args: unknown[]) => Arrival | undefined,
): void {
  replace(
    owner,
    key,
    (original) =>
      function (this: object, ...args) {
        const what = arrivalOf(...args);
        return (
          (what && gate.arrived(peer ?? this, what, () => original.apply(this, args))) || original.apply(this, args)
        );
      },
  );
}

function patchChildren(gate: PeerGate): void {
  replace(
    ChildProcess.prototype,
    "spawn",
    (spawn) =>
      function (this: ChildProcess & { _handle: object | null }, options) {
        const result = spawn.call(this, options);
        if (this.pid === undefined || !this._handle) return result;
        const pipes = this.stdio.slice(1).filter((pipe) => pipe) as Readable[];
        for (const pipe of pipes) holdCalls(gate, this, pipe, "push", (chunk) => (chunk === null ? "end" : "output"));
        holdCalls(gate, this, this._handle, "onexit", () => "exit");
        for (const key of this.stdin ? ["write", "end"] : []) before(this.stdin!, key, () => gate.asked(this, "child"));
        before(this as ChildProcess, "kill", () => this._handle && gate.asked(this, "child"));
        if (this.channel) {
          holdCalls(gate, this, this, "emit", (event) => (event === "message" ? "message" : undefined));
          before(this as ChildProcess, "send", () => gate.asked(this, "child"));
        }
        gate.started(this, "child", this.spawnfile, pipes.length);
        return result;
      },
  );
}

let hasHooks = false;

/** Whether this process loads modules synchronously, or by a way that `loading` hears of. */
export const seesImports = (): boolean => hasHooks;

function patchThreads(gate: PeerGate): void {
  const isLoader = (thread: object): boolean => thread.constructor.name === "InternalWorker";
  /** What ends the wait for the thread of Node's module hooks. */
  const loads = new WeakMap<Worker, () => void>();

  if ("registerHooks" in Module) before(Module, "registerHooks", () => void (hasHooks = true));
  const alive = new Set<Worker>();
  const started = (thread: Worker): void => {
    if (isLoader(thread)) return;
    alive.add(thread.once("exit", () => alive.delete(thread)));
    gate.started(thread, "worker", "a thread", 0);
  };
  // Node tells of a thread a tick late, and one that was started before now is not the user's.
  process.nextTick(() => process.on("worker", started));
  before(Worker.prototype, "terminate", (thread) => alive.has(thread) && gate.asked(thread, "worker"));
  before(Atomics, "notify", () => alive.forEach((thread) => gate.nudged(thread)));
  holdCalls(gate, undefined, Worker.prototype as EventEmitter, "emit", (event) =>
    event === "message" || event === "error" ? "message" : undefined,
  );
  holdExits(gate);

  // A lazy `import()` asks the hooks' thread, which always answers. Node unrefs that thread when nothing is owed.
  before(Worker.prototype, "postMessage", (thread, message) => {
    if (!isLoader(thread)) return gate.asked(thread, "worker");
    const end = (message as { port?: unknown }).port && !loads.has(thread) ? gate.loading() : undefined;
    if (!end) return;
    hasHooks = true;
    loads.set(thread, end);
  });
  before(Worker.prototype, "unref", (thread) => {
    loads.get(thread)?.();
    loads.delete(thread);
  });
}

/** Node removes a thread's listeners as it tells of the exit. That too must wait for the messages that are held. */
function holdExits(gate: PeerGate): void {
  const key = symbolOf(Worker.prototype, "kOnExit");
  need(key, "its threads end in an unknown way");
  const { emit, removeAllListeners } = Worker.prototype as EventEmitter;
  replace(
    Worker.prototype,
    key!,
    (onExit) =>
      function (this: Worker, ...args) {
        const rest: (() => unknown)[] = [];
        const later = {
          emit: (event: string, ...values: unknown[]) =>
            event === "exit" ? rest.push(() => this.emit(event, ...values)) : emit.call(this, event, ...values),
          removeAllListeners: (...events: []) => rest.push(() => removeAllListeners.apply(this, events)),
        };
        Object.assign(this, later);
        try {
          onExit.apply(this, args);
        } finally {
          for (const name in later) Reflect.deleteProperty(this, name);
          const finish = (): void => rest.forEach((each) => each());
          if (!gate.arrived(this, "exit", finish)) finish();
        }
      },
  );
}

/** Only the ports of a channel that users' code has made count. Node and test runners have their own. */
function patchPorts(gate: PeerGate): void {
  const partners = new WeakMap<object, MessagePort>();
  /** Ports that were handed to another thread. */
  const sentAway = new WeakSet<object>();
  const dispatch = Symbol.for("nodejs.internal.kHybridDispatch");
  need(dispatch in MessagePort.prototype, "its ports deliver messages in an unknown way");

  const Channel: typeof MessageChannel = new Proxy(threads.MessageChannel, {
    construct(target, args, newTarget) {
      const channel = Reflect.construct(target, args, newTarget === Channel ? target : newTarget) as MessageChannel;
      const { port1, port2 } = channel;
      for (const [port, partner] of [
        [port1, port2],
        [port2, port1],
      ] as const) {
        partners.set(port, partner);
        // A port closes when it is handed over.
        holdCalls(gate, port, port, dispatch, (_data, type) => {
          if (typeof type !== "string" || type === "close") sentAway.add(port);
          return type === "message" ? "message" : type === "close" ? "exit" : undefined;
        });
      }
      return channel;
    },
  });
  Reflect.set(threads, "MessageChannel", Channel);
  Reflect.set(globalThis, "MessageChannel", Channel);

  const noteTransfers = (_sender: object, _message: unknown, given: unknown): void => {
    const list: unknown = Array.isArray(given) ? given : (given as { transfer?: unknown } | undefined)?.transfer;
    for (const each of Array.isArray(list) ? list : []) if (each instanceof MessagePort) sentAway.add(each);
  };
  before(MessagePort.prototype, "postMessage", (port, message, transfers) => {
    noteTransfers(port, message, transfers);
    const partner = partners.get(port);
    if (partner) gate.asked(sentAway.has(partner) ? port : partner, "port", !sentAway.has(partner));
  });
  for (const key of ["close", "start"]) before(MessagePort.prototype, key, (port) => partners.has(port) && gate.soon());
  replace<Callable>(threads, "receiveMessageOnPort", (receive) => (port) => {
    const received = receive(port);
    if (received) gate.taken(port as object);
    return received;
  });
  before(BroadcastChannel.prototype, "postMessage", () => gate.unscheduled("a BroadcastChannel"));
}
