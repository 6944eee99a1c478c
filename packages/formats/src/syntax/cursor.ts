import { LIMITS } from "#evidence";
import { countLines, MAX_RECORD_LENGTH, type Source } from "../source/source.js";

/** What `Cursor.attempt` returns when the file ends inside the thing being read. */
export const CUT = Symbol("cut short");

/** Room is left for the event around a value. */
const MAX_DEPTH = LIMITS.valueDepth - 8;
/** Fewer digits than this always fit in a double. */
const SAFE_DIGITS = 16;
const MAX_DIGITS = 10_000;
const SHARING_SLICE = 13;

/** The latest short string for each hash. */
const words = Array.from({ length: 2 ** 13 }, () => "");

/** Text that breaks the rules of its notation, at a position in the cursor's text. */
export class Malformed extends Error {
  constructor(
    message: string,
    readonly at: number,
  ) {
    super(message);
  }
}

/**
 * A position in a window on a text. Parsers are plain recursive functions over it: one that runs off the window is
 * started again on a wider one, so only the record at hand is ever in memory.
 */
export class Cursor {
  at = 0;
  /** Whether the window reaches the end of the text. */
  final: boolean;

  readonly #pieces: Iterator<string, void> | undefined;
  #line = 1;
  #counted = 0;

  /** Without a source, `text` is all there is. */
  constructor(
    public text: string,
    private readonly source?: Source,
  ) {
    this.#pieces = source?.pieces();
    this.final = !source;
  }

  /** The line of the position. */
  get line(): number {
    if (this.at < this.#counted) return this.#line - countLines(this.text, this.at, this.#counted);
    this.#line += countLines(this.text, this.#counted, this.at);
    this.#counted = this.at;
    return this.#line;
  }

  /** Runs a parser from the position. After `CUT` or an error, the position is where it was. */
  attempt<T>(parse: (cursor: Cursor) => T): T | typeof CUT {
    for (;;) {
      const from = this.at;
      try {
        return parse(this);
      } catch (error) {
        this.at = from;
        if (error !== CUT) throw error;
        if (this.final) return CUT;
        this.#widen();
      }
    }
  }

  /** The character code at a position. Past the window's end, the attempt stops. */
  code(at = this.at): number {
    if (at >= this.text.length) throw CUT;
    return this.text.charCodeAt(at);
  }

  /** Moves past the next `mark`, and returns whether there was one before the end of the text. */
  skipPast(mark: string): boolean {
    const found = this.text.indexOf(mark, this.at);
    if (found < 0 && !this.final) throw CUT;
    this.at = found < 0 ? this.text.length : found + mark.length;
    return found >= 0;
  }

  /** Takes the characters up to the first that `ends` marks. Only ASCII can end a token. */
  token(ends: Uint8Array): string {
    const { text, at: from } = this;
    let at = from;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code < 0x80 && ends[code] === 1) break;
    }
    if (at === text.length && !this.final) throw CUT;
    this.at = at;
    return this.slice(from, at);
  }

  /** Takes the next token if it is a small whole number in plain digits, as most are. */
  digits(ends: Uint8Array): number | undefined {
    const { text, at: from } = this;
    const to = Math.min(text.length, from + SAFE_DIGITS);
    for (let at = from, value = 0; at < to; at++) {
      const code = text.charCodeAt(at);
      if (code >= 0x30 && code <= 0x39 && (value > 0 || at === from)) value = value * 10 + code - 0x30;
      else if (at === from || code >= 0x80 || ends[code] === 0) return undefined;
      else {
        this.at = at;
        return value;
      }
    }
    return undefined;
  }

  /** Takes a quoted string, and returns what stands between the quotes. */
  quoted(): string {
    const { text } = this;
    const from = this.at + 1;
    for (let at = text.indexOf('"', from); at >= 0; at = text.indexOf('"', at + 1)) {
      let slashes = 0;
      while (text.charCodeAt(at - 1 - slashes) === 0x5c) slashes++;
      if (slashes % 2 === 1) continue;
      this.at = at + 1;
      return this.slice(from, at);
    }
    throw CUT;
  }

  /** A part of the window that is safe to keep. A word that keeps coming, such as `invoke`, is one shared string. */
  slice(from: number, to: number): string {
    const { text } = this;
    // V8's long slice points into its parent, and would hold the whole window in memory. This makes a copy.
    if (to - from >= SHARING_SLICE) return ` ${text.slice(from, to)}`.slice(1);
    let hash = 0;
    for (let at = from; at < to; at++) hash = (hash * 31 + text.charCodeAt(at)) & (words.length - 1);
    const word = words[hash]!;
    let same = word.length === to - from;
    for (let at = from; same && at < to; at++) same = word.charCodeAt(at - from) === text.charCodeAt(at);
    return same ? word : (words[hash] = text.slice(from, to));
  }

  /** Stops a parser that has gone too deep. */
  checkDepth(depth: number): void {
    if (depth > MAX_DEPTH) this.fail(`a value is nested past the limit of ${MAX_DEPTH} levels`);
  }

  fail(cause: string, at = this.at): never {
    throw new Malformed(cause, at);
  }

  /** Fails for the token just taken, unless the end of the text may have cut it. */
  failToken(token: string): never {
    if (this.at === this.text.length) throw CUT;
    const shown = token === "" ? this.text[this.at]! : token.length > 24 ? `${token.slice(0, 24)}…` : token;
    this.fail(`unexpected ${JSON.stringify(shown)}`, this.at - token.length);
  }

  /** Doubles the window, so that a long record is parsed only a few times over. */
  #widen(): void {
    const { line } = this;
    const parts = [this.text.slice(this.at)];
    const kept = parts[0]!.length;
    if (kept > MAX_RECORD_LENGTH) {
      throw this.source!.bad(line, `the record is past the limit of ${MAX_RECORD_LENGTH} characters`);
    }
    for (let length = kept; !this.final && length <= Math.min(2 * kept, MAX_RECORD_LENGTH);) {
      const piece = this.#pieces!.next();
      if (piece.done) this.final = true;
      else length += parts[parts.push(piece.value) - 1]!.length;
    }
    this.text = parts.join("");
    this.at = this.#counted = 0;
  }
}

/** A table for `Cursor.token`: white space, control characters and these marks end a token. */
export const tokenEnds = (marks: string): Uint8Array =>
  Uint8Array.from({ length: 0x80 }, (_, code) => Number(code <= 0x20 || marks.includes(String.fromCharCode(code))));

/** White space, with the BOM that joining files leaves and the no-break space that copying from a page does. */
export const isSpace = (code: number): boolean =>
  code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0c || code === 0xfeff || code === 0xa0;

/** A whole number, exactly: 2⁵³ and 2⁵³ + 1 must not read as equal. */
export function wholeNumber(digits: string, cursor: Cursor): number | bigint {
  if (digits.length > MAX_DIGITS) cursor.fail(`a number is past the limit of ${MAX_DIGITS} digits`);
  const value = Number(digits);
  return Number.isSafeInteger(value) ? value + 0 : BigInt(digits);
}

/** How records and the space between them are written. */
export interface Notation {
  /** Moves past white space and comments. */
  skip(cursor: Cursor): void;
  record(cursor: Cursor): unknown;
}
