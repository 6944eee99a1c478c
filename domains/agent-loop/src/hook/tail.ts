import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { ROOT_PHRASE } from "../launch.js";

const WINDOW_BYTES = 2 ** 20;
const MARK_BYTES = 256;
const NEWLINE = 0x0a;
/** A line that holds none of these cannot bear on arming, and is never decoded. */
export const ARMING_TEXTS = [ROOT_PHRASE, '"session_meta"'];
export const CALL_TEXTS = ['"function_call"', '"custom_tool_call"'];

/** How far a transcript has been read. */
export interface ReadPosition {
  offset: number;
  /** Tells this file from one that has since been put in its place. */
  mark: string;
}

/** Reads what a transcript has gained since it was last read. */
export class Tail {
  /** False if the position is not of this file, which is then read from its start. */
  readonly resumed: boolean;
  readonly #fd: number;
  readonly #size: number;
  readonly #inode: number;
  #offset = 0;

  constructor(path: string, bookmark: ReadPosition | undefined) {
    // Without O_NONBLOCK, opening a pipe would wait for ever.
    this.#fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(this.#fd);
    if (!stats.isFile()) throw new Error(`${path} is not a regular file`);
    [this.#size, this.#inode] = [stats.size, stats.ino];
    this.resumed = !!bookmark && bookmark.offset <= stats.size && this.#markAt(bookmark.offset) === bookmark.mark;
    if (this.resumed) this.#offset = bookmark!.offset;
  }

  /** The new lines that hold one of the texts. A last line that has not ended is given again next time. */
  *lines(texts: string[]): Generator<string> {
    for (let length = WINDOW_BYTES; this.#offset < this.#size;) {
      const window = this.#read(this.#offset, length);
      const isLast = window.length < length;
      const ended = window.lastIndexOf(NEWLINE) + 1;
      yield* linesHolding(isLast ? window : window.subarray(0, ended), texts);
      this.#offset += ended;
      if (isLast) return;
      length = ended === 0 ? length * 2 : WINDOW_BYTES;
    }
  }

  /** Closes the file, and says how far it was read. */
  close(): ReadPosition {
    const bookmark = { offset: this.#offset, mark: this.#markAt(this.#offset) };
    closeSync(this.#fd);
    return bookmark;
  }

  #markAt(offset: number): string {
    const length = Math.min(offset, MARK_BYTES);
    const ends = Buffer.concat([this.#read(0, length), this.#read(offset - length, length)]);
    return `${this.#inode}:${ends.toString("base64")}`;
  }

  #read(from: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(Math.min(length, this.#size - from));
    return buffer.subarray(0, readSync(this.#fd, buffer, 0, buffer.length, from));
  }
}

function linesHolding(bytes: Buffer, texts: string[]): string[] {
  const ends = new Map<number, number>();
  for (const text of texts) {
    for (let at = bytes.indexOf(text); at >= 0;) {
      const newline = bytes.indexOf(NEWLINE, at);
      const end = newline < 0 ? bytes.length : newline;
      ends.set(bytes.lastIndexOf(NEWLINE, at) + 1, end);
      at = bytes.indexOf(text, end);
    }
  }
  // `trim` also drops a BOM.
  return [...ends].sort(([a], [b]) => a - b).map(([from, to]) => bytes.toString("utf8", from, to).trim());
}
