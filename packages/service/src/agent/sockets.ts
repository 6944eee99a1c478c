/** Counts the bytes of the connections that Inquest holds the other end of, and refuses those that are not allowed. */
import cluster from "node:cluster";
import { subscribe } from "node:diagnostics_channel";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { Server, Socket } from "node:net";
import { join } from "node:path";
import { enter } from "#runner/node";
import type { ProcessState } from "./process-state.js";
import { linkOf, type LinkState, requestOf, type Settings, STARTING } from "./messages.js";
import { currentOwner, newOwner } from "./owners.js";

interface Inner extends Socket {
  _handle?: { bytesWritten: number; reading?: boolean } | null;
  _writeGeneric(...args: unknown[]): unknown;
}

interface Link extends LinkState {
  requests: number;
}

type Target = { path?: string | null; host?: string; port?: number | string };

const THIS_MACHINE = /^(?:localhost|127\.[\d.]+|::1|0\.0\.0\.0|::)$/;

/** `connect` takes options, a port and a host, a path, or a list of those that Node has already read. */
function targetOf([first, second]: unknown[]): Target {
  if (Array.isArray(first)) return targetOf(first);
  if (typeof first === "object") return first ?? {};
  return Number.isNaN(Number(first))
    ? { path: String(first) }
    : { port: Number(first), host: typeof second === "string" ? second : undefined };
}

const markOf = ({ listening }: Settings, address: number | string): string =>
  join(listening, encodeURIComponent(address).slice(-200));

function isAllowed(settings: Settings, host: string, port: number): boolean {
  const isHere = THIS_MACHINE.test(host);
  if (isHere && (settings.ports.includes(port) || existsSync(markOf(settings, port)))) return true;
  const names = isHere ? [host, "localhost", "127.0.0.1", "[::1]"] : [host, `[${host}]`];
  return names.some((name) => settings.allow.includes(name) || settings.allow.includes(`${name}:${port}`));
}

export class Sockets {
  readonly #links = new Map<Inner, Link>();
  /** Connections to other hosts on which a request has written, with how much had been read by then. */
  readonly #asked = new Map<Inner, number>();
  /** Those to other hosts that have answered whenever they were asked. */
  readonly #answering = new WeakSet<Inner>();

  constructor(private readonly agent: ProcessState) {
    this.#guardConnect();
    this.#markListeners();
    this.#markWorkers();
    this.#tagWrites();
    subscribe("net.server.socket", (message) => {
      const { socket } = message as { socket: Inner };
      if (socket.localPort) this.#track(socket, linkOf(socket.remotePort, socket.localPort));
    });
    subscribe("http.server.request.start", (message) => {
      const { socket, response } = message as { socket: Inner; response: ServerResponse };
      const link = this.#links.get(socket);
      if (!link) return;
      const owner = newOwner(requestOf(link.link, ++link.requests), agent.round);
      response.once("close", () => (owner.isOpen = false));
      enter(owner);
    });
  }

  /** The counts that have changed since the last call. */
  changes(): LinkState[] {
    const changed: LinkState[] = [];
    for (const [socket, link] of this.#links) {
      const handle = socket._handle;
      const state = !handle ? "closed" : handle.reading === false ? "paused" : "open";
      const [read, written] = [socket.bytesRead, handle?.bytesWritten ?? link.written];
      if (!handle) this.#links.delete(socket);
      if (read === link.read && written === link.written && state === link.state) continue;
      changed.push(Object.assign(link, { read, written, state, isNew: link.read < 0 }));
    }
    return changed;
  }

  /** Whether bytes have come that `changes` has not told of. */
  get hasRead(): boolean {
    for (const [socket, link] of this.#links) if (link.read >= 0 && socket.bytesRead > link.read) return true;
    return false;
  }

  /** Whether a request waits for another host. */
  get isBusy(): boolean {
    for (const [socket, read] of this.#asked)
      if (socket.destroyed || socket.bytesRead > read) this.#asked.delete(socket);
    return this.#asked.size > 0;
  }

  stopWaiting(): void {
    for (const socket of this.#asked.keys()) this.#answering.delete(socket);
    this.#asked.clear();
  }

  #track(socket: Inner, link: string): void {
    this.#links.set(socket, { link, read: -1, written: 0, state: "open", isNew: true, requests: 0 });
    this.agent.join();
  }

  #guardConnect(): void {
    const { agent } = this;
    const { settings } = agent;
    const connect = Socket.prototype.connect as (...args: unknown[]) => Socket;
    const opened = (socket: Inner, port: number): void => {
      if (settings.ports.includes(port))
        socket.prependOnceListener("connect", () => this.#track(socket, linkOf(socket.localPort, port)));
      // One of the service's own processes may need steps to answer.
      else if (!existsSync(markOf(settings, port))) this.#answering.add(socket);
    };
    Socket.prototype.connect = function (this: Inner, ...args: unknown[]) {
      const { path, ...target } = targetOf(args);
      const [host, port] = [(target.host || "localhost").toLowerCase(), Number(target.port)];
      if (
        path ? settings.allow.includes(path) || existsSync(markOf(settings, path)) : isAllowed(settings, host, port)
      ) {
        if (!path) opened(this, port);
        return connect.apply(this, args);
      }
      const address = path || `${host.includes(":") ? `[${host}]` : host}:${port}`;
      agent.refuse(address);
      const error = new Error(`connect ECONNREFUSED ${address}: Inquest refused it, since "allow" does not name it`);
      // While it seems to be connecting, what is written waits.
      Object.assign(this, { connecting: true });
      setImmediate(() => this.destroy(Object.assign(error, { code: "ECONNREFUSED", syscall: "connect" })));
      return this;
    };
  }

  /** The service's processes may reach each other. */
  #markListeners(): void {
    const { agent } = this;
    const listen = Server.prototype.listen as (...args: unknown[]) => Server;
    Server.prototype.listen = function (this: Server, ...args: unknown[]) {
      this.prependOnceListener("listening", () => {
        const address = this.address();
        if (address) writeFileSync(markOf(agent.settings, typeof address === "string" ? address : address.port), "");
        if (typeof address === "object") agent.join();
      });
      return listen.apply(this, args);
    };
  }

  #markWorkers(): void {
    cluster.on("fork", (worker) => {
      const mark = markOf(this.agent.settings, STARTING + worker.process.pid);
      writeFileSync(mark, "");
      for (const event of ["listening", "exit"]) worker.once(event, () => rmSync(mark, { force: true }));
    });
  }

  #tagWrites(): void {
    const { agent } = this;
    const wrote = (socket: Inner): void => {
      const [handle, link, owner] = [socket._handle, this.#links.get(socket), currentOwner()];
      if (!handle || socket.connecting || link?.requests) return;
      if (!link && !this.#answering.has(socket)) return;
      // A client with callbacks goes on in the socket's own.
      enter(owner, handle);
      if (link) agent.news.writes.push({ link: link.link, end: handle.bytesWritten, ...agent.origin(true) });
      else if (agent.serves(owner)) this.#asked.set(socket, socket.bytesRead);
    };
    const prototype = Socket.prototype as Inner;
    const write = prototype._writeGeneric;
    prototype._writeGeneric = function (this: Inner, ...args) {
      const result = write.apply(this, args);
      wrote(this);
      return result;
    };
  }
}
