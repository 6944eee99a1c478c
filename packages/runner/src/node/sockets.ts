/** Tells when code has asked something of a socket, and when that has answered. */
import { Server, Socket } from "node:net";
import { outside } from "./context.js";
import { before, replace } from "./replace.js";

export interface SocketGate {
  /** The running code waits for a peer. Returns a function to call once it has answered, if it concerns the gate. */
  wait(): (() => void) | undefined;
  /** What answers global `fetch` in Node's place, if anything does. */
  fetcher(): typeof fetch | undefined;
}

let opening = 0;

/** Whether the running code is opening a socket, whose look-up of a name is no step. */
export const isOpeningSocket = (): boolean => opening > 0;

export function patchSockets(gate: SocketGate): void {
  const waits = new WeakMap<object, () => void>();
  const answered = (socket: object): void => {
    waits.get(socket)?.();
    waits.delete(socket);
  };
  const asked = (socket: object): void => {
    const end = gate.wait();
    if (!end) return;
    answered(socket);
    waits.set(socket, end);
  };
  const connected = new WeakSet<object>();

  for (const [prototype, key, event] of [
    [Socket.prototype, "connect", "connect"],
    [Server.prototype, "listen", "listening"],
  ] as const) {
    replace(
      prototype,
      key,
      (original) =>
        function (this: Socket, ...args) {
          const end = gate.wait();
          connected.add(this);
          if (end) this.once(event, end).once("close", end);
          opening++;
          try {
            return original.apply(this, args);
          } finally {
            opening--;
          }
        },
    );
  }
  before(Socket.prototype, "_writeGeneric", (socket) => void (connected.has(socket) && asked(socket)));
  before(Socket.prototype, "push", answered);
  before(Socket.prototype, "_destroy", answered);

  // Inside a run, undici's shared timer would be virtual, and would die with that run.
  const waitFor = <T>(work: () => Promise<T>): Promise<T> => {
    const end = gate.wait();
    return end ? outside(work).finally(end) : work();
  };
  replace<typeof fetch>(globalThis, "fetch", (original) => (...given) => {
    const args = given as Parameters<typeof fetch>;
    return (
      gate.fetcher()?.(...args) ??
      waitFor(() => original(...args)).then((response) => {
        // A response's body is still on its way when `fetch` resolves.
        for (const key of ["arrayBuffer", "blob", "formData", "json", "text"] as const) {
          const read = response[key].bind(response) as () => Promise<unknown>;
          Object.defineProperty(response, key, { value: () => waitFor(read), writable: true, configurable: true });
        }
        return response;
      })
    );
  });
}
