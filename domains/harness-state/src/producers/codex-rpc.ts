/** A JSON-RPC connection to a Codex app-server, at `ws://`, `wss://` or `unix://PATH`. */
import { once } from "node:events";
import { Agent, WebSocket } from "undici";
import { type Fields, fields, parseObject } from "../json.js";
import type { Connection } from "./reconnect.js";

export interface Rpc {
  /** The result, or `undefined` if the server answers with an error. It never settles once the connection is over. */
  ask(method: string, params: Fields): Promise<Fields | undefined>;
  /** Aborts when the connection is over. */
  signal: AbortSignal;
}

/** Connects and shakes hands. `notified` gets every message that is no answer. */
export async function connect(url: string, connection: Connection, notified: (message: Fields) => void): Promise<Rpc> {
  const socketPath = /^unix:\/\/(.+)/.exec(url)?.[1];
  const socket = socketPath
    ? new WebSocket("ws://localhost", { dispatcher: new Agent({ connect: { socketPath } }) })
    : new WebSocket(url);
  const closed = new AbortController();
  const { signal } = closed;
  socket.addEventListener("close", () => closed.abort());
  connection.signal.addEventListener("abort", () => {
    closed.abort();
    socket.close();
  });

  const answers = new Map<unknown, (result: Fields | undefined) => void>();
  socket.addEventListener("message", ({ data }) => {
    connection.heard();
    const message = parseObject(String(data)) ?? {};
    if (message.method !== undefined) return notified(message);
    answers.get(message.id)?.(message.error ? undefined : fields(message.result));
    answers.delete(message.id);
  });
  let requests = 0;
  const ask: Rpc["ask"] = (method, params) =>
    new Promise((resolve) => {
      answers.set(++requests, resolve);
      socket.send(JSON.stringify({ id: requests, method, params }));
    });

  await once(socket, "open", { signal });
  const clientInfo = { name: "inquest_seat", title: "inquest-seat", version: "1" };
  const accepted = await Promise.race([ask("initialize", { clientInfo }), once(signal, "abort").then(() => undefined)]);
  if (!accepted) throw new Error(`${url} did not accept the client`);
  socket.send(JSON.stringify({ method: "initialized" }));
  return { ask, signal };
}
