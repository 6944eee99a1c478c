/** Runs a parser over bytes that come in chunks of any size. The parser cannot tell where a chunk ended. */

/** That many bytes; a line, with its end; or the next byte, which is left to be read again. */
export type Need = number | "line" | "peek";
/** Yields what it needs, and is resumed with it. */
export type Reading<T> = Generator<Need, T, Buffer>;
/** Also yields messages. Each is made of the bytes read since the one before. */
export type Parser<M extends object> = Generator<Need | M, void, Buffer>;

export interface Framed<M> {
  message: M;
  /** How many bytes of the stream it is. */
  size: number;
}

/** PostgreSQL's limit, and the highest of these protocols. A greater length is no length. */
const LONGEST_FRAME = 2 ** 30;
/** Node's HTTP parser allows 16 KiB by default, and Redis 64 KiB. */
const LONGEST_LINE = 2 ** 20;
const LINE_FEED = 10;

export class Framer<M extends object> {
  readonly #parser: Parser<M>;
  #need: Need | undefined;
  /** The earlier chunks of what is needed. */
  #parts: Buffer[] = [];
  #buffered = 0;
  #size = 0;
  /** Why the stream does not parse. No more messages come from it. */
  failure: unknown;

  constructor(parser: Parser<M>) {
    this.#parser = parser;
  }

  /** Returns the messages that this chunk completes. They may refer to the chunk, so it must not change. */
  push(chunk: Buffer): Framed<M>[] {
    const messages: Framed<M>[] = [];
    if (this.failure) return messages;
    try {
      let need = (this.#need ??= this.#resume(chunk, messages));
      for (let at = 0; at < chunk.length; this.#need = need) {
        const end = this.#endOf(need, chunk, at);
        if (end === undefined) {
          this.#parts.push(chunk.subarray(at));
          this.#buffered += chunk.length - at;
          break;
        }
        let bytes = chunk.subarray(at, end);
        if (this.#buffered > 0) [bytes, this.#parts, this.#buffered] = [Buffer.concat([...this.#parts, bytes]), [], 0];
        if (need !== "peek") [at, this.#size] = [end, this.#size + bytes.length];
        need = this.#resume(bytes, messages);
      }
    } catch (error) {
      this.failure = error;
    }
    return messages;
  }

  #endOf(need: Need, chunk: Buffer, at: number): number | undefined {
    if (need === "peek") return at + 1;
    const end = need === "line" ? chunk.indexOf(LINE_FEED, at) + 1 || Infinity : at + need - this.#buffered;
    if (need === "line" && this.#buffered + Math.min(end, chunk.length) - at > LONGEST_LINE) {
      throw new Error("a line has no end");
    }
    return end <= chunk.length ? end : undefined;
  }

  #resume(bytes: Buffer, messages: Framed<M>[]): Need {
    for (;;) {
      const { done, value } = this.#parser.next(bytes);
      if (done) throw new Error("the rest of the stream has no frames");
      if (typeof value === "object") {
        messages.push({ message: value, size: this.#size });
        this.#size = 0;
      } else if (value === 0) bytes = Buffer.alloc(0);
      else if (typeof value === "string" || (Number.isInteger(value) && value > 0 && value <= LONGEST_FRAME)) {
        return value;
      } else throw new Error(`${value} is no length`);
    }
  }
}

/** Reads a line as text, less its end. */
export function* line(): Reading<string> {
  return (yield "line").toString().replace(/\r?\n$/, "");
}

/** Reads the fields of one frame in turn. It throws at the frame's end. */
export class Fields {
  #at = 0;

  constructor(private readonly frame: Buffer) {}

  get left(): number {
    return this.frame.length - this.#at;
  }

  bytes(length: number = this.left): Buffer {
    if (length < 0 || length > this.left) throw new Error("a field is longer than its frame");
    return this.frame.subarray(this.#at, (this.#at += length));
  }

  /** Signed, with the high byte first. */
  intBE(length: number): number {
    return this.bytes(length).readIntBE(0, length);
  }

  /** Unsigned, with the low byte first. */
  uintLE(length: number): number {
    return this.bytes(length).readUIntLE(0, length);
  }

  /** Text that a zero byte ends. */
  text(): string {
    const text = this.bytes(this.frame.indexOf(0, this.#at) - this.#at).toString();
    this.#at++;
    return text;
  }

  list<T>(count: number, read: (index: number) => T): T[] {
    const items: T[] = [];
    while (items.length < count) items.push(read(items.length));
    return items;
  }
}
