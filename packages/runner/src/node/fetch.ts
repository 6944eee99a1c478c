/** Node's `fetch`. It runs in real time, so a gate hears of each wait for it, and of each of its waits for the caller. */
import { replace } from "./replace.js";

/** Runs the caller's own code in the middle of a call. */
export type AsCaller = <T>(work: () => Promise<T>) => Promise<T>;

export interface FetchGate {
  /** What answers global `fetch` in Node's place, if anything does. */
  fetcher(): typeof fetch | undefined;
  /** Runs a call of Node's `fetch`, or a read of its response. `work` is given nothing if that does not concern the gate. */
  fetching<T>(work: (asCaller?: AsCaller) => Promise<T>): Promise<T>;
}

export function patchFetch(gate: FetchGate): void {
  replace<typeof fetch>(globalThis, "fetch", (original) => (...given) => {
    const args = given as Parameters<typeof fetch>;
    return (
      gate.fetcher()?.(...args) ??
      gate.fetching(async (asCaller) =>
        asCaller ? watched(gate, await original(args[0], withUpload(args[1], asCaller))) : original(...args),
      )
    );
  });
}

/** What makes a streamed body, such as a generator or a file, is the caller's. */
function withUpload(init: RequestInit | undefined, asCaller: AsCaller): RequestInit | undefined {
  if (!init || !Object.hasOwn(init, "body") || !(Symbol.asyncIterator in Object(init.body))) return init;
  const chunks = (init.body as AsyncIterable<Uint8Array>)[Symbol.asyncIterator]();
  const body: AsyncIterableIterator<Uint8Array> = {
    [Symbol.asyncIterator]: () => body,
    next: () => asCaller(async () => chunks.next()),
    return: () => asCaller(async () => chunks.return?.() ?? { done: true, value: undefined }),
  };
  return { ...init, body };
}

/** A response's body is still on its way, or being unpacked, when `fetch` resolves. */
function watched(gate: FetchGate, response: Response): Response {
  const define = (key: string, value: unknown): unknown =>
    Object.defineProperty(response, key, { value, writable: true, configurable: true });
  for (const key of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    const read = Reflect.get(response, key) as (() => Promise<unknown>) | undefined;
    if (read) define(key, () => gate.fetching(() => read.call(response)));
  }
  const { clone } = response;
  define("clone", () => watched(gate, clone.call(response)));
  // `clone` gives the response another stream.
  const inner = (): Response["body"] => Reflect.get(Object.getPrototypeOf(response), "body", response);
  let body: Response["body"] | undefined;
  return Object.defineProperty(response, "body", {
    configurable: true,
    get: () => (body ??= inner() && watchedStream(gate, () => inner()!)),
  });
}

/** It takes the stream only once it is read, since code may look at `body` and then call `text`. */
function watchedStream(gate: FetchGate, stream: () => ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  let isCancelled = false;
  return new ReadableStream({
    type: "bytes",
    async pull(controller) {
      const { value } = await gate.fetching(() => (reader ??= stream().getReader()).read());
      if (isCancelled) return;
      if (value) return controller.enqueue(value as Uint8Array<ArrayBuffer>);
      controller.close();
      controller.byobRequest?.respond(0);
    },
    cancel: (reason) => ((isCancelled = true), (reader ?? stream()).cancel(reason)),
  });
}
