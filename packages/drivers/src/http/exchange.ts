/** One request on the wire, and its response as it arrives. It never retries. */
import type { Socket } from "node:net";
import type { Dispatcher } from "undici";
import type { HttpRequest, RawHeaders } from "#evidence";
import type { Connection, Connections } from "./connections.js";

/** What an exchange tells, in this order. `head` and `data` may not come; `end` always does, once. */
export interface Observer {
  sent(headers: RawHeaders, socket: Socket): void;
  head(status: number, statusText: string, headers: RawHeaders): void;
  data(chunk: Buffer): void;
  end(error: Error | undefined): void;
}

/** The methods for which undici sends a length of 0 when there is no body. */
const EXPECTS_BODY = new Set(["PUT", "POST", "PATCH", "QUERY", "PROPFIND", "PROPPATCH"]);

export class Exchange implements Dispatcher.DispatchHandler {
  ended = false;
  readonly #connection: Connection;

  constructor(
    private readonly connections: Connections,
    { method, headers, body }: HttpRequest,
    path: string,
    private readonly observer: Observer,
  ) {
    const connection = (this.#connection = connections.take());
    connection.onSend = (head) => {
      const sent = headersIn(head);
      // undici adds this one after it has published the rest.
      if (body.length > 0 || EXPECTS_BODY.has(method)) sent.push(["content-length", String(body.length)]);
      observer.sent(sent, connection.socket!);
    };
    const content = body.length > 0 ? body : null;
    connection.client.dispatch({ path, method, headers: headers.flat(), body: content, idempotent: false }, this);
  }

  abort(reason: Error): void {
    this.#end(reason);
  }

  onRequestStart(): void {}

  onResponseStart(controller: Dispatcher.DispatchController, status: number, _merged: unknown, text = ""): void {
    if (status < 200 || this.ended) return;
    const raw = controller.rawHeaders as Buffer[];
    const headers: RawHeaders = [];
    for (let at = 0; at < raw.length; at += 2)
      headers.push([raw[at]!.toString("latin1"), raw[at + 1]!.toString("latin1")]);
    this.observer.head(status, text, headers);
  }

  onResponseData(_controller: unknown, chunk: Buffer): void {
    if (!this.ended) this.observer.data(chunk);
  }

  onResponseEnd(): void {
    this.#end(undefined);
  }

  /** undici's errors name the socket's ports and count its bytes, which differ between equal runs. */
  onResponseError(_controller: unknown, error: Error & { code?: string }): void {
    this.#end(Object.assign(new Error(error.message || error.code), { name: error.name, code: error.code }));
  }

  #end(error: Error | undefined): void {
    if (this.ended) return;
    this.ended = true;
    if (error) void this.#connection.client.destroy();
    else this.connections.giveBack(this.#connection);
    this.observer.end(error);
  }
}

function headersIn(head: string): RawHeaders {
  const headers: RawHeaders = [];
  for (let at = head.indexOf("\r\n") + 2; at < head.length;) {
    const colon = head.indexOf(": ", at);
    const end = head.indexOf("\r\n", colon);
    headers.push([head.slice(at, colon), head.slice(colon + 2, end)]);
    at = end + 2;
  }
  return headers;
}
