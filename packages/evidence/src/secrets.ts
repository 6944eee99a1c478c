import type { Event } from "./events.js";
import { type RawHeaders, SECRET_HEADERS } from "./http.js";
import { rewriteEvent } from "./rewrite.js";
import { type SnapshotOptions, snapshot } from "./value/snapshot.js";

const MARK = "⟦secret ";
const PLACEHOLDER = `${MARK}\\d+⟧`;
/** A shorter header value, such as the cookie `a=1`, would match too much innocent text. */
const MIN_SPREAD_LENGTH = 8;

/** Whether text or bytes hold a secret's placeholder. */
export const holdsSecret = (value: string | Buffer): boolean => value.includes(MARK);

const asLatin1 = (value: string | Uint8Array): string => Buffer.from(value).toString("latin1");
const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** One pass, longest first, that steps over placeholders: the secret `1` must not rewrite `⟦secret 1⟧`. */
function replacer(placeholders: Map<string, string>, skip: string): (text: string) => string {
  const longestFirst = [...placeholders.keys()].sort((a, b) => b.length - a.length);
  // A regular expression has a size limit, and a key can be long.
  const pattern = new RegExp([skip, ...longestFirst.map((secret) => literal(secret.slice(0, 256)))].join("|"), "g");
  return (text) => {
    let result = "";
    let done = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const { index } = match;
      if (match[0].length < 256 && !placeholders.has(match[0])) continue;
      const secret =
        match[0].length < 256 ? match[0] : longestFirst.find((candidate) => text.startsWith(candidate, index));
      pattern.lastIndex = index + (secret?.length ?? 1);
      if (secret === undefined) continue;
      result += text.slice(done, index) + placeholders.get(secret)!;
      done = pattern.lastIndex;
    }
    return done === 0 ? text : result + text.slice(done);
  };
}

/** The secrets of one run. Equal secrets get equal placeholders, numbered in the order they were named. */
export class Secrets {
  /** By the secret's bytes, as Latin-1. */
  readonly #placeholders = new Map<string, string>();
  readonly #inText = new Map<string, string>();
  readonly #inBytes = new Map<string, string>();
  #options: SnapshotOptions | undefined;

  get count(): number {
    return this.#placeholders.size;
  }

  /** Keeps a value out of every string and every run of bytes. */
  add(secret: string | Uint8Array): void {
    const bytes = asLatin1(secret);
    if (bytes === "" || this.#inBytes.has(bytes)) return;
    const placeholder = this.#placeholder(secret);
    const text = typeof secret === "string" ? secret : Buffer.from(secret).toString();
    this.#inBytes.set(bytes, asLatin1(placeholder));
    if (typeof secret === "string" || asLatin1(text) === bytes) this.#inText.set(text, placeholder);
    this.#options = undefined;
  }

  /** Replaces the values of the secret headers. Their tokens become secrets everywhere else too. */
  concealHeaders(headers: RawHeaders): RawHeaders {
    return headers.map(([name, value]) => {
      if (!SECRET_HEADERS.has(name.toLowerCase()) || value === "") return [name, value];
      const placeholder = this.#placeholder(value);
      for (const token of tokensOf(name.toLowerCase(), value)) if (token.length >= MIN_SPREAD_LENGTH) this.add(token);
      return [name, placeholder];
    });
  }

  redactEvent<E extends Event>(event: E): E {
    return this.#inBytes.size === 0 ? event : rewriteEvent(event, this.#rewriting());
  }

  redact(value: unknown): unknown {
    return this.#inBytes.size === 0 ? value : snapshot(value, this.#rewriting());
  }

  #placeholder(secret: string | Uint8Array): string {
    const key = asLatin1(secret);
    if (!this.#placeholders.has(key)) this.#placeholders.set(key, `${MARK}${this.count + 1}⟧`);
    return this.#placeholders.get(key)!;
  }

  #rewriting(): SnapshotOptions {
    if (this.#options) return this.#options;
    const inBytes = replacer(this.#inBytes, asLatin1(PLACEHOLDER));
    return (this.#options = {
      text: replacer(this.#inText, PLACEHOLDER),
      bytes(bytes) {
        const before = bytes.toString("latin1");
        const after = inBytes(before);
        return after === before ? bytes : Buffer.from(after, "latin1");
      },
    });
  }
}

/** The credential in `Bearer abc`, or the values in `a=1; b=2`. The attributes of a `Set-Cookie` are no secret. */
function tokensOf(header: string, value: string): string[] {
  if (header.endsWith("authorization")) return [value.slice(value.indexOf(" ") + 1)];
  const cookies = value.split(";").slice(0, header === "set-cookie" ? 1 : undefined);
  return cookies.map((cookie) => cookie.slice(cookie.indexOf("=") + 1).trim());
}
