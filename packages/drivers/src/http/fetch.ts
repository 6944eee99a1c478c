/** `fetch`'s arguments, redirects and responses, over single recorded exchanges. */
import { brotliDecompressSync, gunzipSync, inflateRawSync, inflateSync } from "node:zlib";
import { header, type RawHeaders } from "#evidence";
import type { Outgoing } from "./flight.js";
import type { Reply } from "./reply.js";

export type Input = string | URL | Request;

/** What `fetch` needs of a driver. */
export interface Transport {
  resolve(input: string | URL): URL;
  send(outgoing: Outgoing): Promise<Reply>;
  /** Hears of text that will differ in an equal run. */
  ambient(label: string, text: string): void;
}

const MAX_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const BODILESS = new Set([204, 205, 304]);
const STANDARD_METHOD = /^(?:get|head|post|put|delete|options)$/i;
type Decode = (bytes: Buffer) => Buffer;
const DECODERS = new Map<string, Decode>([
  ["gzip", gunzipSync],
  ["x-gzip", gunzipSync],
  // Some servers leave out zlib's wrapper, whose first byte ends in 8.
  ["deflate", (bytes) => ((bytes[0]! & 0x0f) === 8 ? inflateSync(bytes) : inflateRawSync(bytes))],
  ["br", brotliDecompressSync],
]);

export const NO_BODY: Uint8Array = Buffer.alloc(0);

/** A plain object or a list keeps its order and its case. Values are trimmed, as `fetch` trims them. */
export function rawHeadersOf(headers: RequestInit["headers"]): RawHeaders {
  if (!headers) return [];
  const pairs = (
    Symbol.iterator in headers ? [...(headers as Iterable<unknown>)] : Object.entries(headers)
  ) as unknown[][];
  return pairs.map(([name, value]) => [String(name), String(value).replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "")]);
}

export async function fetchThrough(transport: Transport, input: Input, init: RequestInit = {}): Promise<Response> {
  const given = typeof input === "object" && "url" in input ? input : undefined;
  const signal = init.signal ?? given?.signal;
  const redirect = init.redirect ?? given?.redirect ?? "follow";
  let url = transport.resolve(given?.url ?? (input as string | URL));
  let method = init.method ?? given?.method ?? "GET";
  if (STANDARD_METHOD.test(method)) method = method.toUpperCase();
  let headers = rawHeadersOf(init.headers ?? given?.headers);
  const content = init.body ?? given?.body ?? undefined;
  if (content !== undefined && (method === "GET" || method === "HEAD")) {
    throw new TypeError("Request with GET/HEAD method cannot have body.");
  }
  let body = NO_BODY;
  let type: string | null = null;
  if (typeof content === "string") [body, type] = [Buffer.from(content), "text/plain;charset=UTF-8"];
  else if (content !== undefined) {
    const encoded = new Response(content);
    type = encoded.headers.get("content-type");
    body = Buffer.from(await encoded.arrayBuffer());
    const boundary = /boundary=(.+)$/.exec(type ?? "")?.[1];
    if (boundary) transport.ambient("boundary", boundary);
  }
  if (type && header({ headers }, "content-type") === undefined) headers.push(["content-type", type]);

  for (let hops = 0; ; hops++) {
    signal?.throwIfAborted();
    const reply = await transport
      .send({ request: { method, url: url.href, headers, body }, url, signal })
      .catch((cause: unknown) => {
        throw signal?.aborted && cause === signal.reason ? cause : new TypeError("fetch failed", { cause });
      });
    const location = REDIRECTS.has(reply.status) && redirect !== "manual" ? header(reply, "location") : undefined;
    if (location === undefined) return responseOf(reply, method, url, hops > 0, signal);
    if (redirect === "error" || hops === MAX_REDIRECTS) {
      throw new TypeError("fetch failed", {
        cause: new Error(hops > 0 ? "redirect count exceeded" : "unexpected redirect"),
      });
    }
    const next = new URL(location, url);
    if (next.origin !== url.origin) headers = without(headers, /^(?:authorization|proxy-authorization|cookie|host)$/i);
    if (reply.status === 303 ? method !== "HEAD" : reply.status < 303 && method === "POST") {
      [method, body, headers] = ["GET", NO_BODY, without(headers, /^content-/i)];
    }
    url = next;
  }
}

const without = (headers: RawHeaders, names: RegExp): RawHeaders => headers.filter(([name]) => !names.test(name));

/** Undoes a reply's codings, last first. If one is unknown, the body is left as it is. */
function decoderOf(reply: Reply): Decode | undefined {
  const codings = (header(reply, "content-encoding") ?? "").toLowerCase().split(",");
  const steps = codings.map((coding) => DECODERS.get(coding.trim()));
  return steps.includes(undefined) ? undefined : (bytes) => steps.reduceRight((rest, step) => step!(rest), bytes);
}

function responseOf(
  reply: Reply,
  method: string,
  url: URL,
  redirected: boolean,
  signal: AbortSignal | undefined,
): Response {
  const { status, statusText, headers } = reply;
  const decode = decoderOf(reply);
  const isPlain = reply.ended && !reply.error && !decode;
  const body =
    method === "HEAD" || BODILESS.has(status) ? null : isPlain ? reply.bytes : streamOf(reply, decode, signal);
  const response = new Response(body, { status: Math.min(status, 599), statusText, headers });
  return Object.defineProperties(response, {
    status: { value: status },
    url: { value: url.href },
    redirected: { value: redirected },
  });
}

/** A compressed body is handed over in one piece, at its end. */
function streamOf(reply: Reply, decode: Decode | undefined, signal: AbortSignal | undefined): ReadableStream {
  return new ReadableStream<Uint8Array>({
    start(controller) {
      reply.read({
        data: decode ? undefined : (chunk) => controller.enqueue(new Uint8Array(chunk)),
        end(cause) {
          try {
            if (cause) throw cause;
            if (decode && reply.bytes.length > 0) controller.enqueue(decode(reply.bytes));
            controller.close();
          } catch (error) {
            controller.error(signal?.aborted ? signal.reason : new TypeError("terminated", { cause: error }));
          }
        },
      });
    },
    cancel() {
      reply.detach();
      reply.cancel(new Error("the body was cancelled"));
    },
  });
}
