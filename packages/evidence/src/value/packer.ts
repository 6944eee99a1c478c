/**
 * Writes the few types of MessagePack that the codec uses, in the same bytes as msgpackr. That takes only a whole tree,
 * and to build one for each event took a long history longer than to judge it.
 */
const FIRST_BYTES = 2 ** 13;
/** A buffer that one large value has grown past this is let go. */
const KEPT_BYTES = 2 ** 20;
const LONGEST_HEAD = 9;
/** Up to this length, to copy ASCII by hand is quicker than to call Node. */
const SHORT_TEXT = 96;

export class Packer {
  /** How many bytes have been written since the last `take`. */
  size = 0;
  #bytes = Buffer.allocUnsafeSlow(FIRST_BYTES);

  /** What has been written. It is valid until the next write. */
  take(): Buffer {
    const taken = this.#bytes.subarray(0, this.size);
    if (this.#bytes.length > KEPT_BYTES) this.#bytes = Buffer.allocUnsafeSlow(FIRST_BYTES);
    this.size = 0;
    return taken;
  }

  constant(value: boolean | null): void {
    this.#room(0)[this.size++] = value === null ? 0xc0 : value ? 0xc3 : 0xc2;
  }

  number(value: number): void {
    const bytes = this.#room(0);
    if (value >= -0x20 && value < 0x80 && Number.isInteger(value)) bytes[this.size++] = value;
    else if (value >>> 0 === value) this.#sized(0xcc, value, value);
    else if (value >> 0 === value) this.#sized(0xd0, value, -2 * value - 1);
    else {
      bytes[this.size] = 0xcb;
      this.size = bytes.writeDoubleBE(value, this.size + 1);
    }
  }

  /** Starts a list. Its items follow. */
  list(length: number): void {
    const bytes = this.#room(0);
    if (length < 0x10) bytes[this.size++] = 0x90 | length;
    // No list has a length of one byte.
    else this.#sized(0xdb, length, Math.max(length, 0x100));
  }

  binary(content: Uint8Array): void {
    const bytes = this.#room(content.length);
    this.#sized(0xc4, content.length, content.length);
    bytes.set(content, this.size);
    this.size += content.length;
  }

  /** Writes a text if it is short and ASCII, as most are. Returns whether it was. */
  ascii(text: string): boolean {
    const { length } = text;
    if (length > SHORT_TEXT) return false;
    const bytes = this.#room(length);
    const from = this.size + (length < 0x20 ? 1 : 2);
    for (let at = 0; at < length; at++) {
      const code = text.charCodeAt(at);
      if (code >= 0x80) return false;
      bytes[from + at] = code;
    }
    this.#textHead(length);
    this.size += length;
    return true;
  }

  /** Writes any text that is well formed. */
  text(text: string): void {
    const length = Buffer.byteLength(text);
    const bytes = this.#room(length);
    this.#textHead(length);
    this.size += bytes.write(text, this.size, length);
  }

  #textHead(length: number): void {
    if (length < 0x20) this.#bytes[this.size++] = 0xa0 | length;
    else this.#sized(0xd9, length, length);
  }

  /** An integer in the 1, 2 or 4 bytes that `magnitude` needs, after the mark for that width. */
  #sized(firstMark: number, value: number, magnitude: number): void {
    const bytes = this.#bytes;
    const step = magnitude < 0x100 ? 0 : magnitude < 0x10000 ? 1 : 2;
    bytes[this.size++] = firstMark + step;
    for (let shift = (8 << step) - 8; shift >= 0; shift -= 8) bytes[this.size++] = value >> shift;
  }

  /** The buffer, with room for a head and this many bytes. */
  #room(length: number): Buffer {
    const needed = this.size + LONGEST_HEAD + length;
    if (needed > this.#bytes.length) {
      const larger = Buffer.allocUnsafeSlow(needed + this.#bytes.length);
      this.#bytes.copy(larger, 0, 0, this.size);
      this.#bytes = larger;
    }
    return this.#bytes;
  }
}
