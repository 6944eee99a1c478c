/** undici's `fetch`, between this Node's own `Request` and `Response`, over single recorded exchanges. */
import { type Dispatcher, fetch as undiciFetch, type Response as UndiciResponse } from "undici";
import type { RawHeaders } from "#evidence";
import type { Outgoing } from "./recorded-exchange.js";
import type { Reply } from "./reply.js";
import { refuseCredentials } from "./sender.js";

export type Input = string | URL | Request;

/** What `fetch` needs of a driver. */
export interface Transport {
  resolve(input: string | URL): URL;
  send(outgoing: Outgoing): Promise<Reply>;
  /** Hears that `fetch` gave a response with nothing sent, as for a `data:` URL. */
  answeredItself?(): void;
  /** Hears of text that will differ in an equal run. */
  ambient(label: string, text: string): void;
}

export const NO_BODY: Uint8Array = Buffer.alloc(0);

type Handler = Required<Dispatcher.DispatchHandler>;

/** undici cancels the body of a response that has been collected, which would cut its record short by chance. */
const responses = new WeakMap<Reply, UndiciResponse>();

export async function fetchThrough(transport: Transport, input: Input, init?: RequestInit): Promise<Response> {
  const given = typeof input === "object" && "url" in input ? input : undefined;
  // undici takes neither this Node's `Request` nor its `FormData`, so Node reads the arguments.
  const request = new Request(given ?? refuseCredentials(transport.resolve(input as string | URL)), init);
  const { url, method, headers, redirect, cache, integrity, mode, referrer, referrerPolicy } = request;
  // With no `await` before it, an exchange finds the caller's line on the stack.
  const body =
    typeof init?.body === "string" ? Buffer.from(init.body) : request.body && Buffer.from(await request.arrayBuffer());
  const boundary = /boundary=(.+)$/.exec(headers.get("content-type") ?? "")?.[1];
  if (boundary) transport.ambient("boundary", boundary);

  const signal = init?.signal ?? given?.signal;
  const dispatcher = new ExchangeDispatcher(transport, body ?? NO_BODY, signal);
  const response = await undiciFetch(url, {
    method,
    // A server that is offered compression would make the recorded bodies unreadable to claims.
    headers: { "user-agent": "node", "accept-encoding": "identity", ...Object.fromEntries(headers) },
    body,
    signal,
    redirect,
    cache,
    integrity,
    mode,
    referrer,
    referrerPolicy,
    dispatcher: dispatcher as unknown as Dispatcher,
  });
  if (dispatcher.latest) responses.set(dispatcher.latest, response);
  else transport.answeredItself?.();
  const { status, statusText } = response;
  const head = { status: Math.min(status, 599), statusText, headers: [...response.headers] };
  return withDetails(new Response(response.body, head), response);
}

/** Gives a response, and its clones, what its constructor cannot. */
function withDetails(response: Response, from: UndiciResponse): Response {
  const clone = response.clone.bind(response);
  return Object.defineProperties(response, {
    status: { value: from.status },
    url: { value: from.url },
    redirected: { value: from.redirected },
    type: { value: from.type },
    clone: { value: () => withDetails(clone(), from), writable: true, configurable: true },
  });
}

/** Carries the requests of one call of `fetch`: the first, and one for each redirect. */
class ExchangeDispatcher {
  latest: Reply | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly body: Uint8Array,
    private readonly signal: AbortSignal | undefined,
  ) {}

  dispatch(options: Dispatcher.DispatchOptions, handler: Handler): boolean {
    const url = new URL(`${options.origin}${options.path}`);
    const headers: RawHeaders = Object.entries(options.headers as Record<string, string>);
    const request = { method: options.method, url: url.href, headers, body: options.body ? this.body : NO_BODY };
    this.transport
      .send({ request, url, signal: this.signal })
      .then((reply) => deliver((this.latest = reply), handler))
      .catch((error: Error) => handler.onError(error));
    return true;
  }
}

function deliver(reply: Reply, handler: Handler): void {
  handler.onConnect((reason) => reply.ended || reply.cancel(reason ?? new Error("the body was cancelled")));
  // The body waits until it is asked for: `fetch` would miss an error that came with the head.
  const read = (): void =>
    reply.read({
      data: (chunk) => handler.onData(chunk),
      end: (error) => (error ? handler.onError(error) : handler.onComplete(null)),
    });
  const headers = reply.headers.flat().map((text) => Buffer.from(text, "latin1"));
  handler.onHeaders(reply.status, headers, read, reply.statusText);
}
