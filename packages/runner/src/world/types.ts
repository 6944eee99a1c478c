/** What users' code sees of a run. */
import type { FaultOptions } from "../sources/faults.js";
import type { ActOptions, Recording } from "./act.js";
import type { Driver } from "./driver.js";
import type { Library } from "./libraries/library.js";

export type { FaultName, FaultOptions, IoFaults } from "../sources/faults.js";
export type { ActOptions, Recording } from "./act.js";

export interface ControlOptions extends FaultOptions, ActOptions {
  /** Methods that are asynchronous though not declared `async`: they return a promise, or take a callback. */
  methods?: readonly string[];
  /**
   * Which nested objects, results and callback arguments are controlled too. By default, those that lead to an `async`
   * method or a builder. `true` is all that have methods, and a list is those of these properties and methods.
   */
  follow?: boolean | readonly string[];
  /** Makes each call's effect one piece: what it waits for inside is no step, and nothing overlaps it. */
  atomic?: boolean;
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
