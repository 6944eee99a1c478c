import type { Action } from "./events.js";

/** Headers as they crossed the wire: in order, with their case and their duplicates. */
export type RawHeaders = [name: string, value: string][];

export interface HttpRequest {
  method: string;
  url: string;
  headers: RawHeaders;
  body: Uint8Array;
}

export interface HttpResponse {
  status: number;
  headers: RawHeaders;
  /** The bytes as they were sent, so still compressed if `Content-Encoding` says so, unless `decoded`. */
  body: Uint8Array;
  /** Set when the `Content-Encoding` has already been undone, as it has in a HAR file. */
  decoded?: boolean;
  /** What had arrived of a body that never arrived whole. `body` is then a gap. */
  partialBody?: Uint8Array;
}

/** One request and its response: an action whose `via` is `http`. */
export type HttpExchange = Action<HttpRequest, HttpResponse>;

/** Headers whose values are secret by default, in lower case. */
export const SECRET_HEADERS: ReadonlySet<string> = new Set([
  "authorization",
  "proxy-authorization",
  "cookie",
  "set-cookie",
]);

/** The first value of a header. It reads no other header's value, so a redacted one does not get in the way. */
export function header(message: { headers: RawHeaders }, name: string): string | undefined {
  const wanted = name.toLowerCase();
  return message.headers.find((pair) => pair[0].toLowerCase() === wanted)?.[1];
}
