import type { Event, RunStart } from "#evidence";

/** Where a run's events are kept in place of memory. */
export interface EventStore {
  /** Takes an event when it is made, and again when it changes. It never throws. */
  put(event: Event): void;
  /** Hears that a secret has been learnt, which `redact` takes out of the events put so far. It never throws. */
  redact(redact: (event: Event) => Event): void;
  /** Returns each event as it was last put. Throws `BadInput` if it could not keep them all. */
  close(): Event[];
}

/** What a run needs from the process that it runs in. */
export interface Host {
  /** The project's folder. */
  root: string;
  /** This worker's number. */
  worker: number;
  /** A run may stand at a breakpoint for any time, so none times out. */
  isDebugged?: boolean;
  /** Calls back if the process has nothing left that could wake it. Returns a function that cancels the request. */
  onIdle(callback: () => void): () => void;
  /** Loads a module as `from` would, but in a copy of the project's modules that belongs to `run` alone. */
  importFresh(specifier: string, from: string, run: object): Promise<unknown>;
  /** Hears how long the code that starts now may keep the thread. Only another thread can stop a spin. */
  allow?(milliseconds: number): void;
  /** Hears of a process group that must not outlive this process. Returns a function to call once it is gone. */
  ownProcessGroup?(pid: number): () => void;
  /** Starts a record on disk of a real-time run. */
  journal?(start: RunStart): EventStore | undefined;
}

/** `Host.onIdle` for a process whose event loop holds nothing but the run. */
export function onEventLoopEmpty(callback: () => void): () => void {
  process.once("beforeExit", callback);
  return () => process.off("beforeExit", callback);
}
