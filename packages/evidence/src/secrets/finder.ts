/** Finds the credentials in a value, by the names that they stand under. */
import { types } from "node:util";
import { bytesOf } from "../value/built-ins.js";
import { inflated } from "./compressed.js";
import { HINT, isPlainWord, saysCredential, saysCredentials } from "./names.js";
import { isSql, namedValuesIn } from "./sql.js";

/** A shorter text, such as the cookie `a=1`, would match too much that is innocent. */
export const MIN_LENGTH = 8;

export interface Findings {
  isRevealed(name: string): boolean;
  /** A credential, and the way that it was written where it was found. */
  secret(value: string | Uint8Array, written?: string): void;
  /** A password that is to be replaced only between `before` and `@`. */
  urlPassword(before: string, password: string): void;
  /** Any text that is long enough to hold a secret. */
  text(text: string): void;
}

const ANY_HINT = new RegExp(`${HINT}|basic |identified by|://`, "i");
const HINTS = new RegExp(HINT, "gi");
const URL_PASSWORD = /(:\/\/([^\s/?#:@"'\\]{0,256}):)([^\s/?#"\\]{1,1024})@/g;
const SCHEME = /\b(Bearer|Basic) ([\w.~+/-]{8,}=*)/gi;
const NAME_CHARACTER = /[\w.-]/;
const LONGEST_NAME = 100;

/** What may follow a name in a text, each with the value as its last group. */
const QUOTED = /(?:\\*["'])?\]?[ \t]{0,8}(?:=>|[:=])\s{0,16}\[?(\\*["'])((?:\\.|[^\\\n]){0,16384}?)\1/y;
const ASSIGNED = /(?:\]|%5D)?=(?!=)([^\s&;"'`\\<>]+)/iy;
/** In a URL that is itself a parameter, such as `?next=%2Fin%3Ftoken%3D…`. */
const ENCODED = /%3D((?:(?!%26)[^\s&;"'`\\<>])+)/iy;
const AFTER_FLAG = /(?: +|",\s*)["']?([^\s"'`\\-][^\s"'`\\]*)/y;
const FORM_PART = /"\r\n(?:[^\r\n]{1,200}\r\n){0,3}\r\n([^\r\n]+)/y;
const ELEMENT = />([^\s<]+)<\//y;
const HEADER_LINE = /: ?([^\r\n"'`\\]+)/y;
const AFTER_COLON = /(?::[ \t]+| = )([^\s,;"'`\\]+)/y;
/** `$TOKEN`, `{{token}}`, `getToken()` and `config.token` say where a credential is, and are none. */
const REFERENCE = /^(?:\$[({]|\$[A-Z_]+$|\{\{|<.*>$|\*+$)/;
const CODE = /[(){}[\]]|^[A-Za-z_$]+(?:\??\.[A-Za-z_$]+)+$/;
/** The `credentials` option of `fetch`. */
const NO_SECRET = "same-origin";
/** A value with fewer objects than this is walked with no check for cycles. */
const FEW_OBJECTS = 64;

export class Finder {
  #objects = 0;
  #seen: Set<object> | undefined;

  constructor(private readonly findings: Findings) {}

  /** Looks through a snapshot. */
  search(value: unknown): void {
    this.#objects = 0;
    this.#seen = undefined;
    this.#value(value);
  }

  #value(value: unknown): void {
    if (typeof value === "string") return this.#text(value);
    if (typeof value !== "object" || value === null) return;
    if (++this.#objects > FEW_OBJECTS) {
      if ((this.#seen ??= new Set()).has(value)) return;
      this.#seen.add(value);
    }
    if (Array.isArray(value)) this.#list(value);
    else if (Object.getPrototypeOf(value) === Object.prototype) this.#fields(value, Object.keys(value));
    else if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) this.#bytes(bytesOf(value));
    else if (types.isMap(value)) for (const [key, item] of value) this.#entry(key, item);
    else if (types.isSet(value)) for (const item of value) this.#value(item);
    else if (types.isStringObject(value)) this.#text(String(value));
    else this.#fields(value, Object.getOwnPropertyNames(value));
  }

  #fields(object: object, keys: string[]): void {
    const fields = object as Record<string, unknown>;
    for (const key of keys) {
      const value = fields[key];
      if (typeof value !== "object" && typeof value !== "string") continue;
      this.#named(key, value);
      if (key === "value") this.#named(fields["name"], value);
      if (key === "headers" && Array.isArray(value))
        for (const pair of value) if (Array.isArray(pair)) this.#named(pair[0], pair[1]);
      this.#value(value);
    }
  }

  #entry(key: unknown, value: unknown): void {
    this.#named(key, value);
    this.#value(key);
    this.#value(value);
  }

  /** A name may stand before its value, as in `["--password", "…"]`, but `["password", "username"]` are two names. */
  #list(list: unknown[]): void {
    if (list.length > FEW_OBJECTS && !(list.length - 1 in list)) return this.#fields(list, Object.keys(list));
    for (let at = 0; at < list.length; at++) {
      const [before, item] = [at > 0 ? list[at - 1] : undefined, list[at]];
      if (typeof before === "string" && typeof item === "string" && this.#says(before) && !/\s/.test(before)) {
        const isFlag = before.startsWith("-");
        if (isFlag ? !item.startsWith("-") : at % 2 === 1 && !isPlainWord(item)) this.#credential(before, item);
      }
      if (typeof before === "string" && Array.isArray(item) && ANY_HINT.test(before)) this.#statement(before, item);
      this.#value(item);
    }
  }

  #statement(text: string, parameters: unknown[]): void {
    if (isSql(text)) for (const [name, value] of namedValuesIn(text, parameters)) this.#named(name, value);
  }

  #bytes(bytes: Buffer): void {
    if (bytes.length >= MIN_LENGTH) this.#text((inflated(bytes) ?? bytes).toString());
  }

  #says(name: string): boolean {
    return saysCredential(name) && !this.findings.isRevealed(name);
  }

  #named(name: unknown, value: unknown): void {
    if (typeof name !== "string") return;
    if (isRecord(value) && saysCredentials(name) && !this.findings.isRevealed(name)) {
      for (const each of Object.values(value))
        if (typeof each === "string" && !isPlainWord(each)) this.#credential("", each);
    }
    if (!this.#says(name)) return;
    for (const each of Array.isArray(value) ? value : [value]) {
      if (typeof each === "string") this.#credential(name, each);
      else if (each instanceof Uint8Array && each.length >= MIN_LENGTH) this.findings.secret(each);
    }
  }

  #credential(name: string, value: string, written?: string): void {
    if (value.length < MIN_LENGTH || value === NO_SECRET || REFERENCE.test(value)) return;
    if (/cookies?$/i.test(name) && value.includes("=")) {
      // The attributes of a `Set-Cookie` are no secret.
      for (const cookie of value.split(";", /set.?cookie/i.test(name) ? 1 : undefined)) {
        const text = cookie.slice(cookie.indexOf("=") + 1).trim();
        this.#credential("", percentDecoded(text), text);
      }
    } else if (/authorization$/i.test(name) && value.includes(" ")) {
      this.#credential("", value.slice(value.indexOf(" ") + 1));
    } else this.findings.secret(value, written);
  }

  #text(text: string): void {
    if (text.length < MIN_LENGTH) return;
    this.findings.text(text);
    if (!ANY_HINT.test(text)) return;
    if (text.includes("@")) this.#urls(text);
    this.#schemes(text);
    if (text.includes("'")) this.#statement(text, []);
    HINTS.lastIndex = 0;
    for (let hint = HINTS.exec(text); hint; hint = HINTS.exec(text)) {
      let [start, end] = [hint.index, HINTS.lastIndex];
      while (start > 0 && end - start <= LONGEST_NAME && NAME_CHARACTER.test(text[start - 1]!)) start--;
      while (end < text.length && NAME_CHARACTER.test(text[end]!)) end++;
      // The `n` of an escaped line feed, or the `5B` of an encoded bracket, is no part of the name.
      const name = text.slice(start + (text[start - 1] === "\\" ? 1 : text[start - 1] === "%" ? 2 : 0), end);
      HINTS.lastIndex = this.#says(name) ? this.#valueAfter(name, text, end) : end;
    }
  }

  #urls(text: string): void {
    for (const [, before, user, written] of text.matchAll(URL_PASSWORD)) {
      const password = percentDecoded(written!);
      if (REFERENCE.test(password)) continue;
      if (password.length < MIN_LENGTH || written === user) this.findings.urlPassword(before!, written!);
      else this.findings.secret(password, written);
    }
  }

  #schemes(text: string): void {
    if (this.findings.isRevealed("authorization")) return;
    for (const [, scheme, token] of text.matchAll(SCHEME)) {
      if (scheme!.toLowerCase() === "bearer") {
        if (!isPlainWord(token!.replace(/\.$/, ""))) this.findings.secret(token!);
        continue;
      }
      const [, user, password] = /^([^:\p{C}\ufffd]*):([^\p{C}\ufffd]*)$/u.exec(fromBase64(token!)) ?? [];
      if (password === undefined) continue;
      this.findings.secret(token!);
      // Some services take the key as the user, with no password.
      if (password !== user) this.#credential("", password || user!);
    }
  }

  /** Takes the value that follows a name, if one does. Returns the place from which to read on. */
  #valueAfter(name: string, text: string, at: number): number {
    let end = at;
    const read = (pattern: RegExp): string | undefined => {
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      if (match) end = pattern.lastIndex;
      return match?.at(-1);
    };
    let written: string | undefined;
    if ((written = read(QUOTED)) !== undefined) this.#credential(name, unescaped(written), written);
    else if ((written = read(ASSIGNED))) this.#credential(name, percentDecoded(written), written);
    else if ((written = read(ENCODED))) this.#credential(name, percentDecoded(percentDecoded(written)), written);
    else if ((written = read(FORM_PART) ?? read(ELEMENT))) this.#credential(name, written);
    else if (name.startsWith("-") && (written = read(AFTER_FLAG))) this.#credential(name, written);
    else if (/(?:authorization|cookie)$/i.test(name) && (written = read(HEADER_LINE))) {
      // In a sentence, as in `bad cookie: it has expired`, the colon is followed by no credential.
      if (/^\S+ \S+$|=/.test(written) && !isPlainWord(written.split(" ")[1] ?? "")) this.#credential(name, written);
    } else if ((written = read(AFTER_COLON)) && !isPlainWord(written) && !CODE.test(written)) {
      this.#credential(name, written);
    }
    return end;
  }
}

/** The credentials in a snapshot that are texts, and may be replaced wherever they occur. */
export function credentialsIn(value: unknown): string[] {
  const found = new Set<string>();
  const secret = (each: string | Uint8Array): void => void (typeof each === "string" && found.add(each));
  new Finder({ secret, isRevealed: () => false, urlPassword() {}, text() {} }).search(value);
  return [...found];
}

const isRecord = (value: unknown): value is object =>
  typeof value === "object" &&
  value !== null &&
  (Object.getPrototypeOf(value) ?? Object.prototype) === Object.prototype;

const fromBase64 = (text: string): string => Buffer.from(text, "base64").toString();

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function unescaped(text: string): string {
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    return text;
  }
}
