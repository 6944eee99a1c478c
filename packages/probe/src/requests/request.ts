/** A user's requests as both file formats are read: with holes for what only the live service can tell. */

/** The part of an earlier exchange that a later request repeats. */
export type Selector =
  | { in: "body" }
  | { in: "json"; path: string }
  | { in: "header"; name: string; /** Counts the parts between slashes. */ segment?: number }
  | { in: "cookie"; name: string }
  | { in: "html"; name: string };

export interface Reference {
  /** The position of the earlier request. */
  request: number;
  selector: Selector;
  /** How the value is written where it goes. */
  escape?: "url" | "json";
  /** For messages. */
  label: string;
}

export type Template = (string | Uint8Array | Reference)[];

export interface Request {
  /** No other request in the file has it. */
  name: string;
  /** As `file:line`. */
  source: string;
  method: string;
  /** The path and the query. */
  target: Template;
  headers: [name: string, value: Template][];
  body: Template;
  /** Whether it sends the cookies that the service has set, and keeps those of its response. */
  usesJar: boolean;
  /** Cookies from before a recording began. One that the service sets takes the place of its namesake. */
  cookies?: [name: string, value: string][];
}

export interface RequestFile {
  requests: Request[];
  /** Where the file says that the service is. Each mention becomes the live address. */
  origins: string[];
  /** Values by the names that the file gave them, so that credentials among them can be found. */
  variables: [name: string, value: string][];
  /** Plain sentences on what was left out. */
  notes: string[];
}

export const isReference = (part: Template[number]): part is Reference =>
  typeof part === "object" && "selector" in part;

/** The positions of the requests whose responses this one repeats a part of. */
export const needsOf = ({ target, headers, body }: Request): number[] =>
  [target, ...headers.map(([, value]) => value), body]
    .flat()
    .flatMap((part) => (isReference(part) ? [part.request] : []));

/** A template for people, with each hole's label in braces. */
export const shown = (template: Template): string =>
  template.map((part) => (isReference(part) ? `{${part.label}}` : Buffer.from(part).toString())).join("");

/** The connection, and not the file, decides these. Without `Accept-Encoding`, responses come as plain bytes. */
export const isTransportHeader = (name: string): boolean =>
  /^(?:host|content-length|transfer-encoding|connection|keep-alive|accept-encoding|expect|upgrade|te)$/i.test(name);

export const isLoopback = ({ hostname }: URL): boolean =>
  /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname);

/** A service on this machine is called `localhost` in one line and `127.0.0.1` in the next. */
export function spellingsOf(url: URL): string[] {
  const others = isLoopback(url) ? ["localhost", "127.0.0.1", "[::1]"] : [];
  return [url.origin, ...others.map((host) => `${url.protocol}//${host}${url.port && `:${url.port}`}`)];
}
