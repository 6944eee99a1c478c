import type { ReceiptHeader } from "#evidence";
import type { Session } from "#runner";
import type { Loader } from "../modules/loader.js";

/** What a job can use of the worker that it runs in. */
export interface Workplace {
  root: string;
  session: Session;
  loader: Loader;
  /** Has each real-time run written to a `*.partial.receipt` in a folder as it happens, until the job ends. */
  journalTo(folder: string, header: ReceiptHeader): void;
  /** Gives the code that starts now this long. After that the worker is stopped, and the job is lost. */
  allow(milliseconds: number, doing: string): void;
}

/** A function that runs in a worker. Its argument and its result are plain data. */
export interface Job<A, R> {
  module: string;
  name: string;
  run(workplace: Workplace, argument: A): R | Promise<R>;
}

/** Defines a job. The module must export it under `name`: that is how the worker finds it. */
export const job = <A, R>(module: string, name: string, run: Job<A, R>["run"]): Job<A, R> => ({ module, name, run });
