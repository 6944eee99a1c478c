import type { Event } from "./events.js";
import { type RawHeaders, SECRET_HEADERS } from "./http.js";
import { rewriteEvent } from "./rewrite.js";
import { asLatin1, Substitutions } from "./substitutions.js";
import { snapshot } from "./value/snapshot.js";

const MARK = "⟦secret ";
/** A shorter header value, such as the cookie `a=1`, would match too much innocent text. */
const MIN_SPREAD_LENGTH = 8;

/** Whether text or bytes hold a secret's placeholder. */
export const holdsSecret = (value: string | Buffer): boolean => value.includes(MARK);

/**
 * Numbers placeholders afresh, in the order in which they are met. Their own numbers depend on the worker's past: a
 * secret that `world.once` named in an earlier run comes first in later ones.
 */
export function renumbering(): Pick<Substitutions, "text" | "bytes"> {
  const numbers = new Map<string, number>();
  const renumber = (text: string, mark: string): string =>
    text.replace(new RegExp(`(?<=${mark})\\d+`, "g"), (old) =>
      String(numbers.get(old) ?? numbers.set(old, numbers.size + 1).size),
    );
  return {
    text: (text) => (holdsSecret(text) ? renumber(text, MARK) : text),
    bytes: (bytes) =>
      holdsSecret(bytes) ? Buffer.from(renumber(bytes.toString("latin1"), asLatin1(MARK)), "latin1") : bytes,
  };
}

/** The secrets of one run. Equal secrets get equal placeholders, numbered in the order they were named. */
export class Secrets {
  /** By the secret's bytes, as Latin-1. */
  readonly #placeholders = new Map<string, string>();
  /** Made at the first secret: most runs have none. */
  #substitutions: Substitutions | undefined;

  get count(): number {
    return this.#placeholders.size;
  }

  /** Keeps a value out of every string and every run of bytes. */
  add(secret: string | Uint8Array): void {
    if (secret.length === 0) return;
    const placeholder = this.#placeholder(secret);
    const substitutions = this.#substitutions!;
    // A live run's earlier events have already lost the earlier secrets, and this one may contain them.
    substitutions.add(substitutions.bytes(Buffer.from(secret)), placeholder);
    substitutions.add(secret, placeholder);
    // A process's output is recorded line by line.
    const lines = typeof secret === "string" && secret.includes("\n") ? secret.split(/\r?\n/) : [];
    lines.forEach((line, at) => {
      if (line.trim().length < MIN_SPREAD_LENGTH) return;
      const part = placeholder.replace("⟧", ` line ${at + 1}⟧`);
      substitutions.add(part, part);
      substitutions.add(line, part);
    });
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

  /** The event with placeholders in the place of the secrets named so far. */
  redactEvent<E extends Event>(event: E): E {
    return this.#substitutions ? rewriteEvent(event, this.#substitutions) : event;
  }

  /** The same for any value. */
  redact(value: unknown): unknown {
    return this.#substitutions ? snapshot(value, this.#substitutions) : value;
  }

  #placeholder(secret: string | Uint8Array): string {
    const key = asLatin1(secret);
    const known = this.#placeholders.get(key);
    if (known) return known;
    const placeholder = `${MARK}${this.count + 1}⟧`;
    this.#placeholders.set(key, placeholder);
    // A placeholder stands for itself, so that the secret `1` does not rewrite `⟦secret 1⟧`.
    (this.#substitutions ??= new Substitutions()).add(placeholder, placeholder);
    return placeholder;
  }
}

/** The credential in `Bearer abc`, or the values in `a=1; b=2`. The attributes of a `Set-Cookie` are no secret. */
function tokensOf(header: string, value: string): string[] {
  if (header.endsWith("authorization")) return [value.slice(value.indexOf(" ") + 1)];
  const cookies = value.split(";").slice(0, header === "set-cookie" ? 1 : undefined);
  return cookies.map((cookie) => cookie.slice(cookie.indexOf("=") + 1).trim());
}
