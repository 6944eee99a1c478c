/** HTTP/1.1, from RFC 9112. An upgrade goes on as WebSocket. */
import { brotliDecompressSync, unzipSync } from "node:zlib";
import { line, type Parser, type Reading } from "./framer.js";
import {
  CHATTER,
  type Conversation,
  bareReply,
  type Protocol,
  type Request,
  type ServerMessage,
  textOrBytes,
} from "./protocol.js";
import { clientFrames, serverFrames } from "./websocket.js";

type Headers = Map<string, string>;

const SAFE_METHODS = ["GET", "HEAD", "OPTIONS"];
/** These are about the connection or the moment, and differ between equal runs. */
const UNRECORDED = ["connection", "keep-alive", "date"];
/** A download of any size passes through. Of a longer body, only the size is kept. */
const LONGEST_BODY = 16 * 2 ** 20;
const PIECE = 2 ** 16;
const DECOMPRESSORS = new Map([
  ["gzip", unzipSync],
  ["deflate", unzipSync],
  ["br", brotliDecompressSync],
]);

class Body {
  #parts: Buffer[] = [];
  #size = 0;

  *read(length: number): Reading<this> {
    for (let left = length; left > 0; left -= PIECE) {
      const piece = yield Math.min(left, PIECE);
      this.#size += piece.length;
      if (this.#size > LONGEST_BODY) this.#parts = [];
      else this.#parts.push(piece);
    }
    return this;
  }

  /** Returns whether there was one more. */
  *readChunk(): Reading<boolean> {
    const size = /^[\da-f]+/i.exec(yield* line());
    if (!size) throw new Error("a chunk has no size");
    const length = Number.parseInt(size[0], 16);
    yield* this.read(length);
    yield* fields();
    return length > 0;
  }

  value(headers: Headers): unknown {
    if (this.#size > LONGEST_BODY) return { omittedBytes: this.#size };
    const bytes = Buffer.concat(this.#parts);
    const decompress = bytes.length > 0 ? DECOMPRESSORS.get(headers.get("content-encoding") ?? "") : undefined;
    try {
      return textOrBytes(decompress?.(bytes, { maxOutputLength: LONGEST_BODY }) ?? bytes);
    } catch {
      return bytes;
    }
  }
}

/** Reads up to an empty line. */
function* fields(): Reading<Headers> {
  const headers: Headers = new Map();
  for (let text = yield* line(); text !== ""; text = yield* line()) {
    const colon = text.indexOf(":");
    if (colon < 1) throw new Error("a header has no name");
    const [name, value] = [text.slice(0, colon).toLowerCase(), text.slice(colon + 1).trim()];
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
  }
  return headers;
}

const isChunked = (headers: Headers): boolean => /chunked$/i.test(headers.get("transfer-encoding") ?? "");

function* bodyAfter(headers: Headers): Reading<Body> {
  const body = new Body();
  if (isChunked(headers)) while (yield* body.readChunk());
  else if (!/^\d+$/.test(headers.get("content-length") ?? "0")) throw new Error("a body's length is no number");
  else yield* body.read(Number(headers.get("content-length") ?? 0));
  return body;
}

const contentOf = (headers: Headers, body: Body): object => ({
  headers: Object.fromEntries([...headers].filter(([name]) => !UNRECORDED.includes(name))),
  body: body.value(headers),
});

class Http implements Conversation {
  readonly client = this.#requests();
  readonly server = this.#replies();
  /** The methods of the requests that the server has yet to answer. */
  readonly #owed: string[] = [];
  #isWebSocket = false;
  #isStreaming = false;

  listens = (): boolean => this.#isWebSocket || this.#isStreaming;

  *#requests(): Parser<Request> {
    for (yield "peek"; !this.#isWebSocket; yield "peek") {
      const [, method, url = ""] = /^([A-Z-]+) (\S+) HTTP\/1\.[01]$/.exec(yield* line()) ?? [];
      if (!method) throw new Error("this is no request");
      const headers = yield* fields();
      this.#owed.push(method);
      if (/^100-continue$/i.test(headers.get("expect") ?? "")) yield { awaits: "nothing" };
      const body = yield* bodyAfter(headers);
      const call = {
        name: "http.request",
        subject: method,
        access: [{ resource: `http:${headers.get("host") ?? ""}`, writes: !SAFE_METHODS.includes(method) }],
        input: () => [{ method, url, ...contentOf(headers, body) }],
      };
      const isHandshake = method === "CONNECT" || /^websocket$/i.test(headers.get("upgrade") ?? "");
      yield isHandshake ? { awaits: "reply" } : { awaits: "reply", call };
    }
    yield* clientFrames();
  }

  *#replies(): Parser<ServerMessage> {
    for (;;) {
      const status = Number(/^HTTP\/1\.[01] (\d{3})/.exec(yield* line())?.[1]);
      if (!status) throw new Error("this is no response");
      const headers = yield* fields();
      const isInterim = status < 200 && status !== 101;
      const method = isInterim ? undefined : this.#owed.shift();
      if (status === 101 || (method === "CONNECT" && status < 300)) {
        this.#isWebSocket = /^websocket$/i.test(headers.get("upgrade") ?? "");
        yield bareReply();
        return this.#isWebSocket ? yield* serverFrames() : undefined;
      }
      const isEmpty = isInterim || method === "HEAD" || status === 204 || status === 304;
      const isEndless = !isChunked(headers) && !headers.has("content-length");
      const hasEvents = isChunked(headers) && /^text\/event-stream/i.test(headers.get("content-type") ?? "");
      this.#isStreaming = !isEmpty && (isEndless || hasEvents);
      const body = isEmpty || this.#isStreaming ? new Body() : yield* bodyAfter(headers);
      const result = () => ({ outcome: "ok", output: { status, ...contentOf(headers, body) } }) as const;
      yield method ? { kind: "reply", result } : CHATTER;
      // A body that lasts until the connection closes has no frames.
      if (this.#isStreaming && isEndless) return;
      yield* this.#events();
    }
  }

  *#events(): Parser<ServerMessage> {
    while (this.#isStreaming) {
      const chunk = new Body();
      this.#isStreaming = yield* chunk.readChunk();
      yield {
        kind: "push",
        call: { name: "http.event", subject: "", access: [], input: () => [chunk.value(new Map())] },
      };
    }
  }
}

const METHODS = "GET HEAD POST PUT PATCH DELETE OPTIONS CONNECT TRACE QUERY PROPFIND MKCOL COPY MOVE".split(" ");

export const http: Protocol = {
  name: "http",
  opener: "client",
  recognises(first) {
    const text = first.toString("latin1", 0, PIECE);
    if (!METHODS.some((method) => `${method} `.startsWith(text.slice(0, method.length + 1)))) return false;
    return text.includes("\n") ? /^\S+ \S+ HTTP\/1\.[01]\r?\n/.test(text) : first.length < PIECE && undefined;
  },
  open: () => new Http(),
};
