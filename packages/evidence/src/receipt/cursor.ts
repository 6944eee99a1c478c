import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { onFile } from "../bad-input.js";

/** Small enough to stay in the processor's cache between the read and the hash. */
const WINDOW_BYTES = 2 ** 18;

/** Reads a file from start to end through one buffer, so that a small frame costs no system call. */
export class Cursor {
  readonly #window = Buffer.allocUnsafe(WINDOW_BYTES);
  #at = 0;
  #filled = 0;

  constructor(private readonly fd: number) {}

  /** A copy of the next bytes; fewer at the end of the file. */
  take(length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    let done = 0;
    this.pass(length, (piece) => {
      bytes.set(piece, done);
      done += piece.length;
    });
    return done === length ? bytes : bytes.subarray(0, done);
  }

  /** The bytes at any offset. The cursor stays where it is. */
  peek(offset: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(this.fd, bytes, 0, length, offset));
  }

  /** Shows the next bytes piece by piece. A piece is valid only during its call. */
  pass(length: number, see: (piece: Uint8Array) => void): void {
    const window = this.#window;
    for (let left = length; left > 0;) {
      if (this.#at === this.#filled) {
        this.#at = 0;
        this.#filled = readSync(this.fd, window);
        if (this.#filled === 0) return;
      }
      const size = Math.min(left, this.#filled - this.#at);
      see(new Uint8Array(window.buffer, window.byteOffset + this.#at, size));
      this.#at += size;
      left -= size;
    }
  }
}

/** Opens a user's file for one pass. */
export function reading<T>(path: string, use: (cursor: Cursor, size: number) => T): T {
  return onFile(path, () => {
    const fd = openSync(path, "r");
    try {
      return use(new Cursor(fd), fstatSync(fd).size);
    } finally {
      closeSync(fd);
    }
  });
}
