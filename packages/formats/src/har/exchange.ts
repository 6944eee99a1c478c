/** One HAR entry as the event that the HTTP driver would have recorded. */
import { type Action, Gap, header, type HttpRequest, type HttpResponse, LIMITS, type RawHeaders } from "#evidence";
import { nanosecondsOf } from "../timing.js";

/** What is wrong with an entry. The caller knows its line. */
export class BadEntry extends Error {}

type Fields = Record<string, unknown>;

export interface Exchange extends Pick<
  Action<HttpRequest, HttpResponse | undefined>,
  "input" | "outcome" | "output" | "error"
> {
  /** In nanoseconds since 1970. */
  started: bigint;
  /** In milliseconds, if the entry says. */
  duration: number | undefined;
}

/** The failures that come before any byte of a request is sent, in the words of browsers and then of mitmproxy. */
const NEVER_SENT = new RegExp(
  [
    "CONNECTION_REFUSED|ECONNREFUSED|NAME_NOT_RESOLVED|UNKNOWN_HOST|BLOCKED_BY_CLIENT|ERR_CERT_|ERR_UNSAFE_PORT",
    "Connect call failed|Connection refused|refused the network connection|Certificate verify failed",
    "Name or service not known|nodename nor servname|failure in name resolution|getaddrinfo failed",
  ].join("|"),
);
/** Firefox keeps this much of a body, and does not say that it dropped the rest. */
const FIREFOX_BODY_LIMIT = 2 ** 20;
const EMPTY = Buffer.alloc(0);

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isPositive = (value: unknown): boolean => Number(value) > 0;

function need(holds: boolean, cause: string): asserts holds {
  if (!holds) throw new BadEntry(cause);
}

/** The type says bytes; a gap in their place makes any claim that reads them INCONCLUSIVE. */
const missing = (reason: string): Uint8Array => new Gap(reason) as unknown as Uint8Array;

export function exchangeOf(entry: unknown): Exchange {
  need(isFields(entry), "an entry is not an object");
  const { startedDateTime, time, request, response } = entry;
  const started = typeof startedDateTime === "string" ? nanosecondsOf(startedDateTime) : undefined;
  need(started !== undefined, "the entry has no startedDateTime in ISO 8601");
  need(isFields(request), "the entry has no request");
  need(isFields(response), "the entry has no response");
  const input = requestOf(request);

  const failure = [response["_error"], response["_failureText"], entry["_error"]].find(
    (text): text is string => typeof text === "string" && text !== "",
  );
  // Firefox leaves a response that never came empty; Chrome gives it the status 0, and Playwright -1.
  const status = Number(
    response["status"] ?? (Array.isArray(response["headers"]) && response["headers"].length > 0 ? NaN : 0),
  );
  need(Number.isInteger(status) && status < 1000, "the response has no status");
  const duration = typeof time === "number" && time >= 0 && time < Infinity ? time : undefined;
  if (status >= 100) {
    const output = responseOf(response, status, input.method, failure);
    return { input, outcome: "ok", output, error: undefined, started, duration };
  }
  const refused = NEVER_SENT.test(failure ?? "");
  const error = Object.assign(new Error(failure ?? "the HAR has no response to this request"), { stack: "" });
  const outcome = refused ? "refused" : "unknown";
  return { input, outcome, output: undefined, error, started, duration: refused ? duration : undefined };
}

function requestOf(request: Fields): HttpRequest {
  const { method, url, postData, bodySize } = request;
  need(typeof method === "string" && method !== "", "the request has no method");
  need(typeof url === "string" && url !== "", "the request has no url");
  const headers = headersOf(request, "request");
  const data = isFields(postData) ? postData : {};
  const expected = isPositive(bodySize) || isPositive(header({ headers }, "content-length"));
  const body =
    bytesOf(data, [bodySize, header({ headers }, "content-length")]) ??
    formOf(data) ??
    (expected ? missing("a body that the HAR left out") : EMPTY);
  // A name and password in a URL are sent as `Authorization`, and must no more be kept than that is.
  return { method, url: url.replace(/^(\w+:\/\/)[^/?#]*@/, "$1"), headers, body };
}

function responseOf(response: Fields, status: number, method: string, failure: string | undefined): HttpResponse {
  const headers = headersOf(response, "response");
  // What a browser shows for a 304 is from its cache.
  if (method === "HEAD" || status < 200 || status === 204 || status === 304) return { status, headers, body: EMPTY };
  const body = failure ? missing(`a body that ended in ${failure}`) : contentOf(response, headers);
  return header({ headers }, "content-encoding") ? { status, headers, body, decoded: true } : { status, headers, body };
}

function contentOf(response: Fields, headers: RawHeaders): Uint8Array {
  const content = isFields(response["content"]) ? response["content"] : {};
  const { size, compression, text } = content;
  // mitmproxy's size is that on the wire, and its text is null for a body that it streamed.
  const bytes = bytesOf(content, [size, Number(size) + Number(compression)]);
  if (bytes) {
    const isCut = bytes.length >= FIREFOX_BODY_LIMIT - 4 && Number(size) > bytes.length + 4;
    return isCut ? missing("a body that the HAR cut short") : bytes;
  }
  const length = header({ headers }, "content-length");
  const saysEmpty = text === "" ? !isPositive(size) : text !== null && size === 0 && !isPositive(response["bodySize"]);
  return (length === undefined ? saysEmpty : Number(length) === 0) ? EMPTY : missing("a body that the HAR left out");
}

/** HTTP/2's pseudo-headers only repeat the method, URL and status. Some tools join a repeated header by line feeds. */
function headersOf(message: Fields, owner: string): RawHeaders {
  const { headers } = message;
  if (headers === undefined && owner === "request") return [];
  need(Array.isArray(headers), `the ${owner} has no list of headers`);
  return headers.flatMap((each: unknown): RawHeaders => {
    const { name, value } = isFields(each) ? each : ({} as Fields);
    need(typeof name === "string" && value !== undefined, `a header of the ${owner} lacks its name or its value`);
    return name.startsWith(":")
      ? []
      : String(value ?? "")
          .split("\n")
          .map((line) => [name, line]);
  });
}

function bytesOf({ text, encoding, _encoding, mimeType }: Fields, sizes: unknown[]): Uint8Array | undefined {
  if (text === undefined || text === null || text === "") return undefined;
  need(typeof text === "string", "the text of a body is not a string");
  const isBase64 = String(encoding ?? _encoding).toLowerCase() === "base64";
  need(!isBase64 || !/[^\w+/=\s-]/.test(text), "a body is marked as base64, and is not");
  const bytes = isBase64 ? Buffer.from(text, "base64") : encoded(text, String(mimeType), sizes.map(Number));
  // Half the limit on a value leaves room for the rest of the message.
  return bytes.length > LIMITS.valueBytes / 2 ? missing(`a body larger than ${LIMITS.valueBytes / 2} bytes`) : bytes;
}

/** A HAR holds a body as the text that its tool took it for. The size that it gives tells what the bytes were. */
function encoded(text: string, mimeType: string, sizes: number[]): Uint8Array {
  if (!text.isWellFormed()) {
    // Python keeps each byte that is not UTF-8 as a lone surrogate.
    const parts = text.split(/([\udc80-\udcff])/u);
    return Buffer.concat(parts.map((part, at) => Buffer.from(part, at % 2 ? "latin1" : "utf8")));
  }
  const utf8 = Buffer.from(text);
  if (sizes.includes(utf8.length)) return utf8;
  if (sizes.includes(text.length) && !/[\u0100-\uffff]/.test(text)) return Buffer.from(text, "latin1");
  const [, charset = "utf-8"] = /charset="?([\w-]+)/i.exec(mimeType) ?? [];
  const isSame = /^utf-?8$/i.test(charset) || (utf8.length === text.length && !/^utf/i.test(charset));
  return isSame ? utf8 : missing(`a body that the HAR gives only as text, decoded from ${charset}`);
}

/** A form that is given only as its fields. A multipart one cannot be put together again. */
function formOf({ mimeType, params }: Fields): Uint8Array | undefined {
  if (!Array.isArray(params) || params.length === 0) return undefined;
  if (!/x-www-form-urlencoded/i.test(String(mimeType))) return missing("a body that the HAR gives only as fields");
  const pairs = params.map((each: unknown): [string, string] => {
    need(isFields(each) && typeof each["name"] === "string", "a field of the request's form has no name");
    return [each["name"], String(each["value"] ?? "")];
  });
  return Buffer.from(new URLSearchParams(pairs).toString());
}
