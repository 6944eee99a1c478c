/** Puts a gate between each client socket and its handle, above TLS, and tells of the sockets that servers here accept. */
import type { AsyncResource } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import { errorMonitor, type EventEmitter } from "node:events";
import { Server, Socket } from "node:net";
import type { Callable } from "../shapes.js";
import { capture, currentContext, enter, OUTSIDE, within } from "./context.js";
import { before, need, replace, symbolOf } from "./replace.js";

/** What a gate can do with a socket. */
export interface Tapped {
  readonly address: string;
  send(bytes: Buffer): void;
  endSending(): void;
  receive(bytes: Buffer): void;
  endReceiving(): void;
  fail(error: Error): void;
  /** For a server in this process: whether either side has yet to read what the other wrote. */
  isInFlight(): boolean | undefined;
  /** Has a server in this process serve this connection in a context. */
  serveIn(context: object): void;
  /** With false it stops keeping the process alive, and with true it is as it was. */
  keepAlive(may: boolean): void;
}

/** What a gate hears of a socket. */
export interface Tap {
  wrote(bytes: Buffer): void;
  ended(): void;
  read(bytes: Buffer): void;
  readEnd(): void;
  /** Whether it waits for the server's next heartbeat, which comes in real time whatever the run's clock says. */
  awaitsHeartbeat(): boolean;
  /** Its user has destroyed it. It closes once `close` is called, so what was written can still be sent. */
  destroyed(close: () => void, isByPeer: boolean): void;
  /** TLS begins over it. Returns the tap of the plain text. */
  secured(socket: Tapped): Tap;
}

export interface SocketGate {
  /** The running code opens a socket. Returns a function to call once it is open or has failed. */
  opening(): (() => void) | undefined;
  /** Something will come of a socket within a turn of the event loop. */
  soon(): void;
  tap(socket: Tapped): Tap;
  /** Sets a timer that keeps the clock of the runs; `undefined` if the running code keeps Node's. */
  idleTimer(callback: () => void, milliseconds: number): NodeJS.Timeout | undefined;
}

interface Handle {
  bytesRead: number;
  bytesWritten: number;
  _parent?: Handle;
  hasRef(): boolean;
  ref(): void;
  unref(): void;
}

type Inner = Socket & {
  _handle: Handle | null;
  _parent: Inner | null;
  server?: Server;
  encrypted?: boolean;
  _httpMessage?: object | null;
  _onTimeout(): void;
};
type Write = (
  this: Socket,
  isList: boolean,
  data: unknown,
  encoding: BufferEncoding | "buffer",
  done: (error?: Error) => void,
) => void;

const prototype = Socket.prototype as unknown as Record<"_writeGeneric", Write> &
  Record<"_final" | "_destroy" | "push", Callable>;
const { _writeGeneric: write, _final: final, push } = prototype;

const LONGEST_DELAY = 2 ** 31 - 1;

const clients = new WeakMap<Socket, Client>();
const exempt = new WeakSet<Socket>();
/** Accepted sockets that no client has claimed, oldest first, by their two ports or their path. */
const accepted = new Map<string, Inner[]>();
/** The context in which each accepted socket is being served. */
const served = new WeakMap<Socket, object>();
let opening = 0;

/** Whether the running code is opening a socket, whose look-up of a name is no step. */
export const isOpeningSocket = (): boolean => opening > 0;

/** Keeps a socket of our own, such as a proxy's, from being decoded and scheduled. Call it before its first byte. */
export function unwatched<S extends Socket>(socket: S): S {
  exempt.add(socket);
  return socket;
}

const UNWATCHED = Object.freeze({ ...OUTSIDE });

/** The same for every socket that `open` leads to, where a library makes them. It runs in real time. */
export const withUnwatchedSockets = <T>(open: () => T): T => within(UNWATCHED, open);

const isReadOrWriteError = (error: unknown): boolean => error instanceof Error && "syscall" in error;
const plainOf = (socket: Socket): Inner => (socket as Inner)._parent ?? (socket as Inner);

class Client implements Tapped {
  tap: Tap | undefined;
  /** The user's function, if the socket reads through `onread`. */
  #onRead: ((length: number, bytes: Uint8Array) => boolean) | undefined;
  #peer: Inner | undefined;
  #context: object | undefined;
  /** In plain Node, a socket's callbacks have the `AsyncLocalStorage` of whoever opened it. */
  readonly #storage: AsyncResource = capture(undefined);
  /** Whether the user's reader has room. */
  hasRoom = true;
  hasReadEnd = false;
  /** What to call once its end has been sent. */
  whenEnded: Callable | undefined;
  #sending = 0;
  readonly #whenSent: ((error?: Error) => void)[] = [];
  #wasUnrefd = false;

  constructor(
    readonly socket: Inner,
    readonly address: string,
    private readonly isPath: boolean,
  ) {
    const key = symbolOf(socket, "kBufferCb");
    const onRead = key && Reflect.get(socket, key);
    if (!onRead) return;
    this.#onRead = Reflect.get(onRead, "original") ?? onRead;
    const read = (length: number, bytes: Uint8Array): boolean => {
      if (!this.tap) return this.#onRead!.call(socket, length, bytes);
      this.hasRoom = true;
      this.tap.read(Buffer.from(bytes.subarray(0, length)));
      return this.hasRoom;
    };
    Reflect.set(socket, key, Object.assign(read, { original: this.#onRead }));
  }

  over(socket: Inner): Client {
    const secure = new Client(socket, this.address, this.isPath);
    secure.#peer = this.#findPeer();
    return secure;
  }

  send(bytes: Buffer): void {
    const { socket } = this;
    if (!socket._handle) return;
    this.#sending++;
    write.call(socket, false, bytes, "buffer", (error) => {
      if (error) socket.destroy(error);
      if (--this.#sending === 0) this.#whenSent.splice(0)[0]?.(error);
    });
  }

  /** A write is done once what could be sent has been, so a writer is still slowed by a slow peer. */
  afterSending(done: (error?: Error) => void): void {
    if (this.#sending > 0) this.#whenSent.push(done);
    else done();
  }

  keepAlive(may: boolean): void {
    const handle = plainOf(this.socket)._handle;
    const plain = handle?._parent ?? handle;
    if (may && this.#wasUnrefd) plain?.ref();
    this.#wasUnrefd = !may && plain?.hasRef() === true;
    if (this.#wasUnrefd) plain!.unref();
  }

  endSending(): void {
    const done = this.whenEnded;
    this.whenEnded = undefined;
    if (done) final.call(this.socket, done);
  }

  receive(bytes: Buffer): void {
    const { socket } = this;
    // Its reader may change the bytes, and the record may not have read them yet.
    const copy = Buffer.from(bytes);
    this.#tell(() => {
      if (!this.#onRead) return void (this.hasRoom = push.call(socket, copy) as boolean);
      const buffer = (): Uint8Array => Reflect.get(socket, symbolOf(socket, "kBuffer")!);
      for (let at = 0, room = buffer(); at < copy.length && !socket.destroyed; at += room.length, room = buffer()) {
        const part = copy.subarray(at, at + room.length);
        if (this.#onRead.call(socket, part.length, part) === false) this.hasRoom = false;
      }
    });
  }

  endReceiving(): void {
    this.#tell(() => (push.call(this.socket, null), this.socket.read(0)));
  }

  fail(error: Error): void {
    this.#tell(() => this.socket.destroy(error));
  }

  isInFlight(): boolean | undefined {
    const peer = this.#findPeer();
    if (!peer || exempt.has(peer)) return undefined;
    const [ours, theirs] = [plainOf(this.socket)._handle, peer._handle].map((handle) => handle?._parent ?? handle);
    if (!ours || !theirs) return !!ours && !this.hasReadEnd;
    return ours.bytesWritten !== theirs.bytesRead || theirs.bytesWritten !== ours.bytesRead;
  }

  serveIn(context: object): void {
    this.#context = context;
    const peer = this.#findPeer();
    if (peer) served.set(peer, context);
  }

  #findPeer(): Inner | undefined {
    if (this.#peer || accepted.size === 0) return this.#peer;
    const key = this.isPath ? this.address : `${this.socket.localPort}:${this.socket.remotePort}`;
    this.#peer = accepted.get(key)?.shift();
    if (this.#peer && this.#context) served.set(this.#peer, this.#context);
    return this.#peer;
  }

  #tell(callback: () => void): void {
    const context = currentContext();
    if (!this.socket.destroyed) this.#storage.runInAsyncScope(() => within(context, callback));
  }
}

export function patchSockets(gate: SocketGate): void {
  need(symbolOf(new Socket(), "kBufferCb"), "its sockets read in an unknown way");
  need(symbolOf(new Socket(), "timeout"), "its sockets time out in an unknown way");
  patchOpening(gate);
  patchTraffic(gate);
  watchServers(gate);
  patchIdleTimeouts(gate);
}

function patchOpening(gate: SocketGate): void {
  const open = (emitter: EventEmitter, event: string, work: () => unknown): unknown => {
    const end = gate.opening();
    opening++;
    try {
      const result = work();
      const ended = (): void => void (emitter.off(event, ended).off("close", ended).off(errorMonitor, ended), end?.());
      if (end) emitter.prependOnceListener(event, ended).once("close", ended).once(errorMonitor, ended);
      return result;
    } catch (error) {
      end?.();
      throw error;
    } finally {
      opening--;
    }
  };
  replace(
    Server.prototype,
    "listen",
    (original) =>
      function (this: Server, ...args) {
        return open(this, "listening", () => original.apply(this, args));
      },
  );
  replace(
    Socket.prototype,
    "connect",
    (original) =>
      function (this: Inner, ...args) {
        const [first, second] = args.flat() as [unknown, unknown];
        const given =
          typeof first === "object" ? first : Number(first) >= 0 ? { port: first, host: second } : { path: first };
        const { path, host, port } = given as { path?: string; host?: unknown; port?: number };
        const result = open(this, "connect", () => original.apply(this, args));
        const client = new Client(this, path || `${typeof host === "string" ? host : "localhost"}:${port}`, !!path);
        const context = currentContext();
        if (context === UNWATCHED) exempt.add(this);
        clients.set(this, client);
        this.prependOnceListener("connect", () => {
          if (clients.get(this) === client && !exempt.has(this)) client.tap ??= within(context, () => gate.tap(client));
        });
        return result;
      },
  );
}

function patchTraffic(gate: SocketGate): void {
  function clientOf(socket: Inner): Client | undefined {
    const plain = socket._parent && !clients.has(socket) ? clients.get(socket._parent) : undefined;
    if (plain?.tap) {
      const secure = plain.over(socket);
      clients.set(socket, secure);
      [secure.tap, plain.tap] = [plain.tap.secured(secure), undefined];
    }
    return clients.get(socket);
  }
  replace<Write>(
    prototype,
    "_writeGeneric",
    () =>
      function (this: Inner, ...args) {
        const [isList, data, encoding, done] = args as Parameters<Write>;
        const client = this.connecting || !this._handle ? undefined : clientOf(this);
        if (!client?.tap) return write.call(this, isList, data, encoding, done);
        const chunks = (isList ? data : [{ chunk: data, encoding }]) as {
          chunk: string | Buffer;
          encoding: BufferEncoding;
        }[];
        client.tap.wrote(
          Buffer.concat(
            chunks.map((each) =>
              typeof each.chunk === "string" ? Buffer.from(each.chunk, each.encoding) : each.chunk,
            ),
          ),
        );
        client.afterSending(done);
      },
  );
  replace(
    prototype,
    "_final",
    () =>
      function (this: Inner, done) {
        const client = this.connecting ? undefined : clientOf(this);
        if (client || served.has(plainOf(this))) gate.soon();
        if (!client?.tap) return final.call(this, done);
        client.whenEnded = done as Callable;
        client.tap.ended();
      },
  );
  replace(
    prototype,
    "push",
    () =>
      function (this: Inner, ...args) {
        const client = clientOf(this);
        if (!client?.tap) {
          const context = served.get(plainOf(this));
          return context ? within(context, () => push.apply(this, args)) : push.apply(this, args);
        }
        client.hasRoom = true;
        client.hasReadEnd ||= args[0] === null;
        if (args[0] === null) client.tap.readEnd();
        else client.tap.read(Buffer.from(args[0] as Buffer));
        return client.hasRoom;
      },
  );
  replace(
    prototype,
    "_destroy",
    (original) =>
      function (this: Inner, ...args) {
        const client = clients.get(this);
        const context = currentContext();
        const close = (): void => {
          if (client) client.tap = undefined;
          if (client || this.server) gate.soon();
          // Its `close` comes from its handle, which has the context of whoever opened it, perhaps in an earlier run.
          if (client && this._handle) enter(context, this._handle);
          original.apply(this, args);
        };
        if (client?.tap) client.tap.destroyed(close, isReadOrWriteError(args[0]));
        else close();
      },
  );
}

function watchServers(gate: SocketGate): void {
  before(Server.prototype, "close", gate.soon);
  subscribe("net.server.socket", (message) => {
    const { socket } = message as { socket: Inner };
    const address = socket.server?.address();
    const key = typeof address === "string" ? address : `${socket.remotePort}:${socket.localPort}`;
    const waiting = accepted.get(key) ?? [];
    accepted.set(key, [...waiting, socket]);
    socket.once("close", () => {
      const rest = accepted.get(key)?.filter((each) => each !== socket) ?? [];
      if (rest.length > 0) accepted.set(key, rest);
      else accepted.delete(key);
    });
  });
  // HTTP's parser reads the handle itself, and calls back in a resource of its own.
  subscribe("http.server.request.start", (message) => {
    const context = served.get(plainOf((message as { socket: Socket }).socket));
    if (context) enter(context);
  });
}

/** Node sets the timer of `socket.setTimeout` by a way of its own, and then only refreshes and clears it. */
function patchIdleTimeouts(gate: SocketGate): void {
  replace(
    Socket.prototype,
    "setTimeout",
    (original) =>
      function (this: Inner, ...args) {
        const result = original.apply(this, args);
        const [milliseconds] = args as [number];
        if (this.destroyed || milliseconds === 0 || isBetweenRequests(this, milliseconds)) return result;
        const context = currentContext();
        const expire = (): void => {
          if (clients.get(this)?.tap?.awaitsHeartbeat()) timer!.refresh();
          else within(context, () => this._onTimeout());
        };
        const timer = gate.idleTimer(expire, Math.min(milliseconds, LONGEST_DELAY));
        const key = symbolOf(this, "timeout")!;
        if (timer) clearTimeout(Reflect.get(this, key));
        if (timer) Reflect.set(this, key, timer.unref());
        return result;
      },
  );
}

/** How long an HTTP server keeps a connection alive is left to Node, or a run would depend on how warm a pool is. */
const isBetweenRequests = ({ server, _httpMessage }: Inner, milliseconds: number): boolean =>
  !!server && "keepAliveTimeout" in server && !_httpMessage && milliseconds !== Reflect.get(server, "timeout");
