/** A request with its holes filled from live responses, and the sending of it. */
import { CookieJar } from "tough-cookie";
import { type HttpResponse, isBadInput, messageOf, type RawHeaders } from "#evidence";
import type { Replica } from "#service";
import { isReference, type Reference, type Request, type Template } from "../requests/request.js";
import { cookiesSetBy, select } from "../requests/responses.js";

/** A request that has been sent. */
export interface Sent {
  position: number;
  message: Message;
  /** Its status is 0, and its body the reason, if the service gave no answer. */
  response: HttpResponse;
}

export interface Message {
  method: string;
  target: string;
  headers: RawHeaders;
  body: (string | Uint8Array)[];
  usesJar: boolean;
}

/** There is one service, so a cookie's domain and its `Secure` say nothing here. */
const JAR_ORIGIN = "https://service.test";

function cookiesFor({ cookies = [] }: Request, target: string, earlier: readonly Sent[]): string {
  const jar = new CookieJar(undefined, { prefixSecurity: "unsafe-disabled" });
  for (const { message, response } of earlier.filter((each) => each.message.usesJar)) {
    for (const cookie of cookiesSetBy(response)) {
      jar.setCookieSync(Object.assign(cookie, { domain: null }), JAR_ORIGIN + message.target, { ignoreError: true });
    }
  }
  const live = jar.getCookiesSync(JAR_ORIGIN + target).map(({ key, value }): [string, string] => [key, value]);
  return [...new Map([...cookies, ...live])].map((pair) => pair.join("=")).join("; ");
}

/** The message, or the first reference that the earlier responses cannot fill. */
export function messageFor(request: Request, earlier: readonly Sent[]): Message | { missing: Reference } {
  let missing: Reference | undefined;
  const fill = (template: Template): Message["body"] =>
    template.map((part) => {
      if (!isReference(part)) return part;
      const response = earlier.find(({ position }) => position === part.request)?.response;
      const value = response?.status ? select(response, part.selector) : undefined;
      if (value === undefined) missing ??= part;
      if (value === undefined || part.escape === undefined) return value ?? "";
      return part.escape === "url" ? encodeURIComponent(value) : JSON.stringify(value).slice(1, -1);
    });
  // A `Location` may name any host, and only the service is ever asked.
  const target = fill(request.target)
    .join("")
    .replace(/^(?:\w+:\/\/[^/?]*)?\/?/, "/");
  const headers = request.headers.map(([name, value]): RawHeaders[number] => [name, fill(value).join("")]);
  const body = fill(request.body);
  // A file that names its cookies may speak for several users, whom one jar would mix up.
  const hasCookies = headers.some(([name]) => name.toLowerCase() === "cookie");
  const cookies = request.usesJar && !hasCookies && cookiesFor(request, target, earlier);
  if (cookies) headers.push(["Cookie", cookies]);
  return missing ? { missing } : { method: request.method, target, headers, body, usesJar: request.usesJar };
}

/** Makes each mention of the file's origins, plain or percent-encoded, one of the live origin. */
function relocated(text: string, origins: readonly string[], live: string): string {
  if (origins.length === 0) return text;
  const spellings = origins.flatMap((origin) => [origin, encodeURIComponent(origin)]);
  const pattern = new RegExp(`(?:${spellings.join("|").replace(/[.[\]]/g, "\\$&")})(?![\\w:-]|\\.\\w|%3A)`, "g");
  return text.replace(pattern, (found) => (found.includes("://") ? live : encodeURIComponent(live)));
}

export async function send(
  to: Replica,
  { method, target, headers, body }: Message,
  origins: readonly string[],
  signal?: AbortSignal,
): Promise<HttpResponse> {
  const live = (text: string): string => relocated(text, origins, to.url);
  try {
    return await to.request(live(target), {
      method,
      headers: headers.map(([name, value]) => [name, live(value)]),
      body: Buffer.concat(body.map((part) => (typeof part === "string" ? Buffer.from(live(part)) : part))),
      signal,
    });
  } catch (error) {
    if (isBadInput(error)) throw error;
    return { status: 0, headers: [], body: Buffer.from(messageOf(error)) };
  }
}
