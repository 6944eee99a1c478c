/**
 * The one loopback server through which every listener in this process is reached. It and its sockets are unref'd,
 * so a handler that waits for ever shows as a deadlock.
 */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, connect, Socket } from "node:net";
import { LIMITS } from "#evidence";
import { Connections, type Connector } from "./connections.js";

/** Takes a request that has arrived whole. */
export type Receiver = (request: IncomingMessage, response: ServerResponse) => void;

const HOST = "127.0.0.1";
const FOR_EVER = 2 ** 31 - 1;

/** By the port of the client's socket. */
const receivers = new Map<number, Receiver>();
let port: Promise<number> | undefined;

function receive(request: IncomingMessage, response: ServerResponse): void {
  const from = request.socket.remotePort!;
  const receiver = receivers.get(from);
  if (!receiver) return void request.destroy();
  receivers.delete(from);
  // The handler starts once the body is buffered, so reading it is no real I/O.
  const { push } = request;
  request.push = (chunk, encoding) => {
    const hasRoom = push.call(request, chunk, encoding);
    if (chunk === null || !hasRoom) {
      request.push = push;
      process.nextTick(receiver, request, response);
    }
    return hasRoom;
  };
}

async function listen(): Promise<number> {
  const settings = { highWaterMark: LIMITS.valueBytes, keepAliveTimeout: 0, requestTimeout: 0, headersTimeout: 0 };
  const server = createServer(settings, receive).on("connection", (socket) => socket.unref());
  await once(server.listen(0, HOST), "listening");
  return (server.unref().address() as AddressInfo).port;
}

const connector: Connector = (_options, done) => {
  const open = async (): Promise<Socket> => {
    const socket = connect({ host: HOST, port: await (port ??= listen()), noDelay: true });
    await once(socket, "connect");
    // undici refs a socket whenever a request is under way.
    socket.ref = () => socket;
    return socket.unref();
  };
  open().then(
    (socket) => done(null, socket),
    (error: Error) => done(error, null),
  );
};

export const loopback = new Connections(`http://${HOST}`, connector, {
  keepAliveTimeout: FOR_EVER,
  keepAliveMaxTimeout: FOR_EVER,
});

/** Says who is to take the request that a socket is sending. */
export function expectRequest(socket: Socket, receiver: Receiver): void {
  receivers.set(socket.localPort!, receiver);
}

/** Makes one of these sockets keep the process alive, until undici finds it idle. */
export const keepAlive = (socket: Socket): void => void Socket.prototype.ref.call(socket);
