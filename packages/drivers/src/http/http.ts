import { type RequestListener, Server } from "node:http";
import { BadInput, checkOptionNames, type HttpExchange, type HttpResponse, type RawHeaders } from "#evidence";
import { type Selector, selector } from "#oracle";
import type { FaultOptions, World } from "#runner";
import { fetchThrough, type Input, NO_BODY, type Transport } from "./fetch.js";
import { refuseCredentials, type Route, Sender } from "./sender.js";

export interface HttpOptions extends FaultOptions {
  /**
   * Takes over global `fetch` for the run: for these origins, or with `true` for any that no other driver takes.
   * A call to an origin that no driver takes is recorded as refused, and is never sent.
   */
  global?: boolean | string | readonly string[];
}

export interface HttpRequestInit {
  method?: string;
  headers?: RequestInit["headers"];
  body?: string | Uint8Array;
  signal?: AbortSignal;
}

export interface Http {
  /** Like global `fetch`, and takes a path too. Each redirect that it follows is an exchange of its own. */
  fetch(input: Input, init?: RequestInit): Promise<Response>;
  /** One exchange with its whole body, as it crossed the wire: nothing is added, followed or decompressed. */
  request(path: string | URL, init?: HttpRequestInit): Promise<HttpResponse>;
}

/** What a listener takes its own address to be. Its real port would differ from run to run. */
const LISTENER_ORIGIN = "http://localhost";
const ANY_ORIGIN = "*";
const OPTIONS = "global faults maxDelay maxFaults error patience waiters".split(" ");

/** For each run that has taken over global `fetch`: who takes each origin. */
const takeovers = new WeakMap<World, Map<string, Transport["send"]>>();

/** The recorded HTTP exchanges of one driver, or all of them, imported ones included. */
export function exchanges(name?: string): Selector<HttpExchange> {
  return selector(
    `exchanges(${name === undefined ? "" : JSON.stringify(name)})`,
    (event) => event.kind === "action" && event.via === "http" && (name === undefined || event.name === name),
  );
}

function webUrl(name: string, text: string | URL): URL {
  const url = URL.canParse(String(text)) ? new URL(text) : undefined;
  if (url?.username || url?.password)
    throw new BadInput(`http("${name}"): a URL cannot hold credentials: send an Authorization header`);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new BadInput(`http("${name}") needs a request listener or an http(s) URL, and got "${String(text)}"`);
}

/** A plain object or a list keeps its order and its case. Values are trimmed, as `fetch` trims them. */
function rawHeadersOf(headers: RequestInit["headers"] = {}): RawHeaders {
  const pairs = (
    Symbol.iterator in headers ? [...(headers as Iterable<unknown>)] : Object.entries(headers)
  ) as unknown[][];
  return pairs.map(([name, value]) => [String(name), String(value).replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "")]);
}

/** A client whose requests are scheduled and recorded. `target` is a base URL or a Node request listener. */
export function http(
  world: World,
  name: string,
  target: string | URL | RequestListener | Server,
  options: HttpOptions = {},
): Http {
  const { driver } = world;
  checkOptionNames(`http("${name}")`, options, OPTIONS);
  const listener: RequestListener | undefined =
    target instanceof Server
      ? (...args) => target.emit("request", ...args)
      : typeof target === "function"
        ? target
        : undefined;
  const taken = [options.global || []]
    .flat()
    .map((origin) => (origin === true ? ANY_ORIGIN : webUrl(name, origin).origin));
  const base = listener
    ? new URL(taken.find((origin) => origin !== ANY_ORIGIN) ?? LISTENER_ORIGIN)
    : webUrl(name, target as string);
  if (!listener && base.port) driver.ambient(name, base.host);
  const sender = new Sender(world, name, listener !== undefined, options);
  const home: Route = listener ?? base.origin;
  const prefix = base.origin + base.pathname.replace(/\/$/, "");

  const transport: Transport = {
    resolve: resolverFrom(prefix),
    send(outgoing) {
      const { origin } = outgoing.url;
      if (origin === base.origin) return sender.send(outgoing, home);
      const takers = takeovers.get(world);
      const taker = takers?.get(origin) ?? takers?.get(ANY_ORIGIN);
      return taker ? taker(outgoing) : sender.send(outgoing, listener || takers ? undefined : origin);
    },
    answeredItself: () => sender.markReached(),
    ambient: (label, text) => driver.ambient(label, text),
  };

  if (taken.length > 0 && !takeovers.has(world)) {
    const takers = new Map<string, Transport["send"]>();
    const send: Transport["send"] = (outgoing) =>
      (takers.get(outgoing.url.origin) ?? takers.get(ANY_ORIGIN))?.(outgoing) ?? sender.send(outgoing, undefined);
    takeovers.set(world, takers);
    driver.takeOverFetch((input, init) =>
      fetchThrough({ ...transport, resolve: (url) => new URL(url), send }, input, init),
    );
  }
  for (const origin of taken) takeovers.get(world)!.set(origin, (outgoing) => sender.send(outgoing, home));

  return clientOver(transport);
}

const resolverFrom =
  (prefix: string): Transport["resolve"] =>
  (input) =>
    new URL(
      typeof input === "string" && !/^[a-z]+:\/\//i.test(input) ? `${prefix}/${input.replace(/^\//, "")}` : input,
    );

/** A client whose paths start at `origin`, over another way of sending. */
export const clientOf = (
  origin: string,
  send: Transport["send"],
  ambient: Transport["ambient"] = () => undefined,
): Http => clientOver({ resolve: resolverFrom(origin), send, ambient });

function clientOver(transport: Transport): Http {
  return {
    fetch: (input, init) => fetchThrough(transport, input, init),
    async request(path, { method = "GET", headers, body = NO_BODY, signal } = {}) {
      signal?.throwIfAborted();
      const url = refuseCredentials(transport.resolve(path));
      const bytes = typeof body === "string" ? Buffer.from(body) : body;
      const reply = await transport.send({
        request: { method, url: url.href, headers: rawHeadersOf(headers), body: bytes },
        url,
        signal,
      });
      if (!reply.ended) await new Promise((end) => reply.read({ end }));
      if (reply.error) throw reply.error;
      return { status: reply.status, headers: reply.headers, body: reply.bytes };
    },
  };
}
