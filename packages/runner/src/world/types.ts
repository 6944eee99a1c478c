/** What users' code sees of a run. */
import type { Outcome } from "#evidence";
import type { Driver } from "./driver.js";
import type { Library } from "./libraries/library.js";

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

/**
 * - `reject`: the call fails and has no effect.
 * - `lose-reply`: it has its effect, then fails.
 * - `delay`: it, or its reply, is held while the clock moves.
 * - `drop`: it has no effect and is never answered.
 * - `duplicate`: it has its effect a second time, later.
 */
export type FaultName = "reject" | "lose-reply" | "delay" | "drop" | "duplicate";

export interface FaultOptions<F extends string = FaultName> {
  /** The faults that may strike. None does unless it is named here. */
  faults?: readonly F[];
  /** The longest `delay`, in milliseconds: by default 60,000, and 1,000 with real time. */
  maxDelay?: number;
  /** A budget of its own for this control, in place of a share in the scenario's. */
  maxFaults?: number;
  /** Makes the error of a `reject` or a `lose-reply`, for code that looks at its class or code. */
  error?(fault: "reject" | "lose-reply", call: string): object;
  /** Milliseconds for which a call may wait on real I/O before it counts as blocked and others go on. By default it is learnt. */
  patience?: number;
  /** Asks the server, on a connection of its own, how many calls wait for a lock. It replaces the guess from silence. */
  waiters?(): number | PromiseLike<number>;
}

export interface ControlOptions extends FaultOptions, ActOptions {
  /** Methods that are asynchronous though not declared `async`: they return a promise, or take a callback. */
  methods?: readonly string[];
  /** Extends control to nested objects, results and callback arguments: all, or those of these properties and methods. */
  follow?: boolean | readonly string[];
  /** Methods that send a message: all that are controlled, or these. The caller goes on at once, and gets no reply. */
  oneWay?: boolean | readonly string[];
  /** What is known of the client's library. `presets` set it. */
  library?: Library;
}

export interface BackgroundContext extends Recording {
  /** Aborts when the actors have ended. */
  signal: AbortSignal;
  /** Makes a handler run as part of this task, whoever calls it. After a crash it does nothing. */
  bind<A extends unknown[], T>(handler: (...args: A) => T): (...args: A) => T | undefined;
}

export interface Background {
  /** Stops the task where it stands. Its timers, pending calls and replies are dropped, and no `finally` runs. */
  crash(): void;
  /** Runs the task's function again, after crashing it if it still runs. */
  restart(): void;
}

export interface World<I = unknown> {
  /** This run's input. */
  readonly input: I;
  /** The number of this worker, from 0. */
  readonly worker: number;
  /** Returns the same type, with two scheduling points in each call: before the effect and before the reply. */
  control<T extends object>(name: string, target: T, options?: ControlOptions): T;
  /** Controls `object[key]` in place, for singletons and globals. It is undone after the run. */
  patch<T extends object>(name: string, object: T, key: keyof T, options?: ControlOptions): void;
  /** Controls a whole object in place, whoever already holds it. It is undone after the run. */
  patch(name: string, object: object, options?: ControlOptions): void;
  /** Loads a project module afresh, so that its state does not outlive the run. */
  import<M = Record<string, unknown>>(specifier: string): Promise<M>;
  /** A task that runs beside the actors, and is not waited for. */
  background(name: string, task: (context: BackgroundContext) => unknown): Background;
  /** A costly resource, shared by one worker's runs. It lives in real time. */
  once<T>(key: string, create: () => T, dispose?: (resource: Awaited<T>) => unknown): T;
  /** Records a copy of a value, from a listener or a fake. */
  observe(name: string, value: unknown): void;
  /** Cleans up after the run, in reverse order, whatever happens. */
  defer(cleanUp: () => unknown): void;
  /** Keeps a value out of everything recorded, and returns it. */
  secret<T extends string | Uint8Array>(value: T): T;
  /** Records what stands under this name, such as `token`, although the name says that it is a credential. */
  reveal(name: string): void;
  /** Random numbers from 0 up to 1 that depend only on the seed, the run's number and the stream's name. */
  random(stream: string): () => number;
  /** What drivers are built from. */
  readonly driver: Driver;
}
