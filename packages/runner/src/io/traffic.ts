/**
 * The real I/O that a run has begun outside the scheduler's control. A request to the file system or the thread pool
 * always ends, so the scheduler waits for it. A wait on a peer may never end, so it is given a limited time.
 */
import { AsyncResource, createHook } from "node:async_hooks";
import type { Scope } from "../run/scope.js";
import type { RealCalls } from "./real-calls.js";
import { type Jump, listeningTime, SILENCE_MS } from "./silence.js";

/** A wait for a peer, such as a socket's other end or a child process. */
interface Wait {
  scope: Scope;
  since: number;
}

/** Milliseconds for which a wait holds back the next step. */
const PEER_PATIENCE_MS = 100;
/** Milliseconds for which an answer to an actor holds back the clock, since it may have been only a first part. */
const REST_OF_ANSWER_MS = 25;

/** Node's names for requests that call back exactly once. */
const REQUEST = /^(?:FSREQ\w+|FILEHANDLECLOSEREQ|GET\w+REQWRAP|\w+CONNECTWRAP|\w+REQUEST)$/;
const HARMLESS = new Set(["TickObject", "Microtask", "Timeout"]);
/** Any other resource that a controlled call makes, such as a native driver's, may be what it waits for. */
const NO_REPLY = new Set(["FILEHANDLE", "DIRHANDLE", "WRITEWRAP", "SHUTDOWNWRAP"]);

/** The requests that have not called back. The hook costs time on every `await`, so it is on only while there are any. */
const requests = new Map<number, { traffic: Traffic; resource: object; isJob: boolean }>();
const callbackHook = createHook({
  before(id) {
    requests.get(id)?.traffic.wake();
    dropRequest(id);
  },
});

function dropRequest(id: number): void {
  if (requests.delete(id) && requests.size === 0) callbackHook.disable();
}

export class Traffic {
  /** Whether there has been any to think about. */
  active = false;
  #probes: (() => boolean)[] = [];
  #immediates: { _destroyed?: boolean }[] = [];
  #waits: Map<object, Wait> | undefined;
  #lastAnswer: (Wait & { phase: string }) | undefined;

  constructor(
    readonly wake: () => void,
    private readonly realCalls: RealCalls,
  ) {}

  get isWaiting(): boolean {
    return this.#all.length > 0;
  }

  /** Whether a peer was asked so lately that the next step should wait for its answer. */
  get expectsAnswer(): boolean {
    return this.#all.some(({ since }) => listeningTime() - since < PEER_PATIENCE_MS);
  }

  get #all(): Wait[] {
    return this.#waits ? [...this.#waits.values()] : [];
  }

  /** Whether anything is under way that is sure to end. */
  get busy(): boolean {
    // A crypto job that was run synchronously has no `ondone`, and never calls back.
    for (const [id, { resource, isJob }] of requests) if (isJob && !("ondone" in resource)) dropRequest(id);
    return requests.size > 0 || this.#probes.some((probe) => probe());
  }

  /** Whether a `setImmediate` of the run's is waiting for its turn. */
  get hasImmediates(): boolean {
    if (this.#immediates.length > 0) this.#immediates = this.#immediates.filter((each) => !each._destroyed);
    return this.#immediates.length > 0;
  }

  /** While the probe says true, no step is released and the clock stands. */
  addProbe(probe: () => boolean): void {
    this.active = true;
    this.#probes.push(probe);
  }

  /** Holds the scheduler until the promise has settled. */
  hold(work: PromiseLike<unknown>): void {
    const probe = (): boolean => true;
    const release = (): void => {
      this.#probes = this.#probes.filter((each) => each !== probe);
      this.wake();
    };
    this.addProbe(probe);
    work.then(release, release);
  }

  /** Notes that the code in `scope` has asked a peer for something. */
  beginWait(key: object, scope: Scope): void {
    scope.act?.markEffect();
    if (this.realCalls.asked(key, scope.call?.arrived ? undefined : scope.call)) return;
    this.active = true;
    (this.#waits ??= new Map()).set(key, { scope, since: listeningTime() });
  }

  /** Notes a write that a client made from its connection's own callback, where there is no scope. */
  noteWrite(key: object): void {
    this.realCalls.asked(key, undefined);
  }

  /** `mayGoOn` says that what came may be only a part of the answer, such as a notice before a query's rows. */
  endWait(key: object, mayGoOn = false): void {
    this.realCalls.answered(key);
    const scope = this.#waits?.get(key)?.scope;
    if (!scope) return;
    this.#waits!.delete(key);
    if (mayGoOn) this.#lastAnswer = { scope, since: listeningTime(), phase: scope.run.phase };
    this.wake();
  }

  /** A timer of the task that waits on I/O is likely its timeout, and must not fire merely because I/O is slow. */
  allows({ task, length, asTimeout }: Jump): boolean {
    const now = listeningTime();
    const last = this.#lastAnswer;
    if (last && last.phase === last.scope.run.phase) {
      // With no actor running, nothing else can need the clock.
      const needed = last.phase === "actors" ? REST_OF_ANSWER_MS : Math.min(length, SILENCE_MS.most);
      if (now - last.since < needed) return false;
    }
    const asSleep = Math.max(SILENCE_MS.least, Math.min(length, SILENCE_MS.most));
    return this.#all.every(({ scope, since }) => now - since >= (scope.task === task ? asTimeout : asSleep));
  }

  /** Sorts an async resource that the run's code has just made. */
  noteResource(id: number, type: string, resource: object, scope: Scope): void {
    if (HARMLESS.has(type) || resource instanceof AsyncResource || scope.run.scenario.time === "real") return;
    this.active = true;
    if (type === "Immediate") this.#immediates.push(resource);
    else if (type === "ZLIB") this.#watchZlib(id, resource as { write(...args: unknown[]): void });
    else if (REQUEST.test(type) && !type.startsWith("HTTP")) {
      if (type.startsWith("FSREQ")) scope.act?.markEffect();
      this.#addRequest(id, resource, type.endsWith("REQUEST"));
    } else if (scope.call && !NO_REPLY.has(type)) {
      this.realCalls.watch(scope.call);
    }
  }

  close(): void {
    if (this.active) for (const id of requests.keys()) dropRequest(id);
  }

  #addRequest(id: number, resource: object, isJob: boolean): void {
    if (requests.size === 0) callbackHook.enable();
    requests.set(id, { traffic: this, resource, isJob });
  }

  /** Each write is a request. Between two, the stream may be waiting for its reader, and that for the scheduler. */
  #watchZlib(id: number, handle: { write(...args: unknown[]): void }): void {
    const { write } = handle;
    handle.write = (...args) => {
      write.apply(handle, args);
      this.#addRequest(id, handle, false);
    };
  }
}
