/** A second client of a Codex app-server. It subscribes to no thread, so no approval is ever sent to it. */
import { on } from "node:events";
import { WebSocket } from "undici";
import { type Fields, fields, parseObject } from "../json.js";
import { type Connection, SILENCE_MS } from "./reconnect.js";

/** The server's messages, beginning with the state of each loaded thread. */
export async function* codexMessages(url: string, { signal, heard }: Connection): AsyncGenerator<Fields> {
  const socket = new WebSocket(url);
  let requests = 0;
  const send = (message: Fields): void => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
  const ask = (id: string, method: string, params: Fields): void => send({ id: `${id} ${++requests}`, method, params });
  const clientInfo = { name: "inquest_seat", title: "inquest-seat", version: "1" };
  socket.addEventListener("open", () => ask("hello", "initialize", { clientInfo }));
  const closed = new AbortController();
  socket.addEventListener("close", () => closed.abort());
  // The server says nothing while nothing changes, so it is given a question to answer.
  const poll = setInterval(() => ask("list", "thread/loaded/list", {}), SILENCE_MS / 3);

  try {
    for await (const [event] of on(socket, "message", { signal: AbortSignal.any([signal, closed.signal]) })) {
      heard();
      const message = parseObject(String((event as { data: unknown }).data)) ?? {};
      const answers = message.method === undefined ? String(message.id).split(" ")[0] : undefined;
      if (answers && message.error && answers !== "read") throw new Error(String(fields(message.error).message));
      if (answers === "hello") {
        send({ method: "initialized" });
        ask("list", "thread/loaded/list", {});
      } else if (answers === "list") {
        const { data } = fields(message.result);
        for (const threadId of Array.isArray(data) ? data : []) ask("read", "thread/read", { threadId });
      } else yield message;
    }
  } finally {
    clearInterval(poll);
    socket.close();
  }
}
