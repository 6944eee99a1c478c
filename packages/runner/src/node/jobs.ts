/** Work that Node does off the main thread and that always ends: crypto, DNS, zlib, and work in memory. */
import { AsyncResource } from "node:async_hooks";
import type { Callable } from "../shapes.js";
import { beforeCallback, currentContext, outside, within } from "./context.js";
import { need, replace, symbolOf } from "./replace.js";

/** Is given the function that tells the caller, once the work is done. */
export type Finish = (deliver: () => void) => void;

export interface JobGate {
  /** Hears that the running code has begun a job, such as `crypto.scrypt`. `undefined` leaves it to Node. */
  job(name: string): Finish | undefined;
  /** Hears of work that is only to be waited for. Returns a function to call at its end, if it concerns the gate. */
  wait(): (() => void) | undefined;
  /** Hears that something will come within a turn of the event loop. */
  soon(): void;
  /** Sets a timer on the running code's clock; `undefined` if that is Node's. */
  timeout(): ((callback: () => void, milliseconds: number) => () => void) | undefined;
}

const CRYPTO_JOB = /^(?!HTTP)(\w+)REQUEST$/;
const DNS_JOBS: Record<string, string> = {
  GETADDRINFOREQWRAP: "dns.lookup",
  GETNAMEINFOREQWRAP: "dns.lookupService",
  QUERYWRAP: "dns.resolve",
};

/** Takes charge of a resource that is a job, as it is made. Says whether it was one. */
export function watchJob(gate: JobGate, id: number, type: string, resource: object): boolean {
  const crypto = CRYPTO_JOB.exec(type)?.[1]?.toLowerCase();
  if (crypto) holdCallback(resource, "ondone", () => gate.job(`crypto.${crypto}`));
  else if (type === "ZLIB") holdWrites(gate, id, resource as Record<string, Callable>);
  else if (type in DNS_JOBS) {
    // Unlike a crypto job, it is made only as it is sent, and has its callback by then.
    const request = resource as { oncomplete: Callable };
    request.oncomplete = held(request.oncomplete, gate.job(DNS_JOBS[type]!));
  } else return false;
  return true;
}

const held = (callback: Callable, finish: Finish | undefined): Callable =>
  finish
    ? function (this: unknown, ...args) {
        finish(() => callback.apply(this, args));
      }
    : callback;

/** A job that runs synchronously is never given a callback. */
function holdCallback(job: object, key: string, begin: () => Finish | undefined): void {
  let callback: Callable | undefined;
  Object.defineProperty(job, key, {
    configurable: true,
    get: () => callback,
    set(given: Callable) {
      callback = held(given, begin());
    },
  });
}

/** zlib's callback cannot be held, and its work shows nowhere else. So the work is held, and then waited for. */
function holdWrites(gate: JobGate, id: number, handle: Record<string, Callable>): void {
  const { write, close } = handle;
  let [isHeld, isClosing] = [false, false];
  handle["write"] = (...args) => {
    const work = (): void => {
      const end = gate.wait();
      const stop = beforeCallback(id, () => (stop(), end?.()));
      isHeld = false;
      write!.apply(handle, args);
      if (isClosing) close!.call(handle);
    };
    const finish = gate.job("zlib.write");
    isHeld = true;
    if (finish) finish(work);
    else work();
  };
  handle["close"] = () => (isHeld ? (isClosing = true) : close!.call(handle));
}

export function patchJobs(gate: JobGate): void {
  const subtle = Object.getPrototypeOf(crypto.subtle) as object;
  for (const key of Object.getOwnPropertyNames(subtle).filter((each) => each !== "constructor")) {
    replace(
      subtle,
      key,
      (original) =>
        function (this: unknown, ...args) {
          const finish = gate.job(`crypto.${key}`);
          if (!finish) return original.apply(this, args);
          return new Promise((resolve, reject) => {
            (outside(() => original.apply(this, args)) as Promise<unknown>).then(
              (value) => finish(() => resolve(value)),
              (error: unknown) => finish(() => reject(error)),
            );
          });
        },
    );
  }

  // V8 does these on threads of its own, and tells no hook.
  const wasm = Reflect.get(globalThis, "WebAssembly") as object | undefined;
  for (const key of wasm ? ["compile", "instantiate"] : []) {
    replace(
      wasm!,
      key,
      (original) =>
        function (this: unknown, ...args) {
          const work = original.apply(this, args) as Promise<unknown>;
          const end = gate.wait();
          return end ? work.finally(end) : work;
        },
    );
  }
  patchBlobs(gate);
  patchAtomics(gate);
}

/** Every way of reading a blob pulls from one native reader, which is slow if the blob is a file's. */
function patchBlobs(gate: JobGate): void {
  const blob = new Blob([]);
  const key = symbolOf(blob, "kHandle");
  const reader = key && (Reflect.get(blob, key) as { getReader?(): object }).getReader?.();
  need(reader, "its blobs are read in an unknown way");
  replace(
    Object.getPrototypeOf(reader) as object,
    "pull",
    (pull) =>
      function (this: unknown, callback) {
        const [end, context] = [gate.wait(), currentContext()];
        if (!end) return pull.call(this, callback);
        return pull.call(this, (...args: unknown[]) => (end(), within(context, () => (callback as Callable)(...args))));
      },
  );
}

function patchAtomics(gate: JobGate): void {
  const { notify } = Atomics;
  replace(Atomics, "notify", (original) => (...args) => {
    const woken = original(...args);
    if (woken) gate.soon();
    return woken;
  });
  replace(Atomics, "waitAsync", (original) => (cells, index, value, limit) => {
    const setTimer = gate.timeout();
    if (!setTimer || !(Number(limit) > 0 && Number(limit) < Infinity)) return original(cells, index, value, limit);
    const wait = original(cells, index, value) as { async: boolean; value: Promise<string> };
    if (!wait.async) return wait;
    const outcome = new Promise((resolve) => {
      let hasTimedOut = false;
      const cancel = setTimer(() => ((hasTimedOut = true), resolve("timed-out")), Number(limit));
      // A real waiter cannot be taken back, so one that has timed out passes its wake-up on.
      void wait.value.then((word) =>
        hasTimedOut ? notify(cells as Int32Array, index as number, 1) : (cancel(), resolve(word)),
      );
    });
    return { async: true, value: outcome };
  });
}

const SOCKETS = "TCP\\w+|PIPE\\w+|TLSWRAP|HTTP\\w+|WRITEWRAP|SHUTDOWNWRAP|JSSTREAM|STREAMPIPE|TTYWRAP|DNSCHANNEL";
const ELSEWHERE = "FSREQ\\w+|FILEHANDLE\\w*|DIRHANDLE|PROCESSWRAP|MESSAGEPORT|WORKER\\w*|BLOBREADER|FIXEDSIZEBLOBCOPY";
const HARMLESS = "TickObject|Microtask|Timeout|SIGNALWRAP|SIGINTWATCHDOG|ELDHISTOGRAM|HEAPSNAPSHOT|INSPECTORJSBINDING";
const KNOWN = new RegExp(`^(?:${SOCKETS}|${ELSEWHERE}|${HARMLESS})$`);

/** Whether a resource is one that a patch sees to, or that nobody waits for. Others are watchers, or native addons'. */
export const isKnownResource = (type: string, resource: object): boolean =>
  KNOWN.test(type) || resource instanceof AsyncResource;
