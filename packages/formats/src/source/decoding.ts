import { isAscii, isUtf8 } from "node:buffer";

/** Thrown for bytes that are not text. `before` is the text between the last answer and the fault. */
export class NotText extends Error {
  constructor(
    readonly encoding: string,
    readonly before: string,
  ) {
    super(`not ${encoding}`);
  }
}

/** UTF-16 shows by its BOM or, since every format starts with ASCII, by a zero in every other byte. */
function wideEncodingOf([a, b, c, d]: Uint8Array): string | undefined {
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return "utf-16be";
  return undefined;
}

/** How many bytes the UTF-8 sequence that starts with this one has. */
const sequenceLength = (lead: number): number => (lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2);

/** How many bytes at the end begin a UTF-8 sequence that they do not finish. */
function unfinished(bytes: Uint8Array): number {
  for (let back = 1; back <= 3 && back <= bytes.length; back++) {
    const byte = bytes[bytes.length - back]!;
    if (byte < 0x80) return 0;
    if (byte >= 0xc0) return back < sequenceLength(byte) ? back : 0;
  }
  return 0;
}

/**
 * Turns a file's bytes into text, block by block. The first character past ASCII decides between UTF-8 and
 * Windows-1252. Nothing is ever replaced by U+FFFD: that could make two different values equal.
 */
export class Decoder {
  /** Undefined while all has been ASCII. */
  encoding: string | undefined;
  #other: InstanceType<typeof TextDecoder> | undefined;
  #held: Buffer = Buffer.alloc(0);
  #started = false;

  write(block: Uint8Array): string {
    const bytes = Buffer.concat([this.#held, block]);
    this.#held = bytes;
    if (!this.#started && bytes.length < 4) return "";
    if (!this.#started) this.#use(wideEncodingOf(bytes));
    this.#started = true;

    const whole = bytes.subarray(0, bytes.length - (this.#other ? 0 : unfinished(bytes)));
    if (!this.encoding && !isAscii(whole)) {
      const at = whole.findIndex((byte) => byte >= 0x80);
      this.#use(isUtf8(whole.subarray(at, at + sequenceLength(whole[at]!))) ? "utf-8" : "windows-1252");
    }
    this.#held = bytes.subarray(this.#other ? bytes.length : whole.length);
    if (this.#other) return this.#decodeOther(bytes);
    const text = whole.toString();
    if (isUtf8(whole)) return text;
    throw new NotText("UTF-8", text.slice(0, text.indexOf("\ufffd")));
  }

  /** The rest of the text, and whether the bytes ended between characters. */
  end(): [text: string, whole: boolean] {
    if (!this.#started) return [this.#held.equals(Buffer.of(0xff, 0xfe)) ? "" : this.#held.toString(), true];
    try {
      return [this.#other?.decode() ?? "", this.#held.length === 0];
    } catch {
      return ["", false];
    }
  }

  #use(encoding: string | undefined): void {
    this.encoding = encoding;
    if (encoding && encoding !== "utf-8") this.#other = new TextDecoder(encoding, { fatal: true });
  }

  #decodeOther(bytes: Buffer): string {
    try {
      return this.#other!.decode(bytes, { stream: true });
    } catch {
      const text = new TextDecoder(this.encoding).decode(bytes);
      throw new NotText("UTF-16", text.slice(0, text.indexOf("\ufffd")));
    }
  }
}
