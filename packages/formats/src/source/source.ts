import { createHash } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { BadInput, onFile } from "#evidence";
import { gunzip, isGzip } from "./gunzip.js";

/** The most characters in one line, or in one record of a format that does not go by lines. */
export const MAX_RECORD_LENGTH = 128 * 2 ** 20;

/** By its first byte, which UTF-8 never has. */
const BOMS = new Map([
  [0xff, "utf-16le"],
  [0xfe, "utf-16be"],
]);
const BLOCK_BYTES = 2 ** 16;
const HEAD_LENGTH = 2 ** 18;

export interface Line {
  /** Without its line ending. */
  text: string;
  /** From 1. */
  number: number;
  /** False for a last line with no line ending. If such a line does not parse, it was cut short. */
  ended: boolean;
}

/** Counts the line endings in a part of normalised text. */
export function countLines(text: string, from = 0, to = text.length): number {
  let count = 0;
  const part = text.slice(from, to);
  for (let at = part.indexOf("\n"); at >= 0; at = part.indexOf("\n", at + 1)) count++;
  return count;
}

/**
 * A file as clean text, however it was saved: gzip, a BOM, UTF-16 with its BOM, CRLF or lone CR. It is read once, from start to
 * end and in constant memory, so it may be a pipe. Take either `lines` or `pieces`.
 */
export class Source {
  /** The start of the text, from which a format is recognised. */
  readonly head: string;
  /** Whether the bytes stop inside a gzip member or a character. Known once the text has been read. */
  cutShort = false;

  readonly #label: string;
  readonly #hash = createHash("sha256");
  readonly #rest: Generator<string, void>;
  #headTaken = false;
  #line = 1;

  /** `label` is how events name the file. Errors name it by its path. */
  constructor(
    readonly path: string,
    label = path,
  ) {
    this.#label = label;
    this.#rest = this.#normalised();
    let head = "";
    for (let piece; head.length < HEAD_LENGTH && (piece = this.#rest.next().value) !== undefined;) head += piece;
    this.head = head.replace(/^\ufeff+/, "");
  }

  /** The number of the last line that has been read from the file. */
  get lastLine(): number {
    return this.#line;
  }

  /** `file:line`, for an event's `source`. */
  place(line: number): string {
    // `join` makes one flat string. `+` would keep its parts too, until storing it made a flat copy.
    return [this.#label, line].join(":");
  }

  /** An error that names the file and the line. */
  bad(line: number, cause: string): BadInput {
    return new BadInput(`${this.path}:${line}: ${cause}`);
  }

  /** The text in pieces that break anywhere. Every line ending is `\n`. */
  *pieces(): Generator<string, void> {
    if (!this.#headTaken) {
      this.#headTaken = true;
      yield this.head;
    }
    for (let piece; (piece = this.#rest.next().value) !== undefined;) yield piece;
  }

  /** The lines that are not blank. A BOM that starts one, as where files were joined, is dropped. */
  *lines(): Generator<Line, void> {
    let number = 1;
    let text = "";
    for (const piece of this.pieces()) {
      for (let from = 0; from < piece.length; number++) {
        const to = piece.indexOf("\n", from);
        text += piece.slice(from, to < 0 ? undefined : to);
        if (text.length > MAX_RECORD_LENGTH) {
          throw this.bad(number, `the line is past the limit of ${MAX_RECORD_LENGTH} characters`);
        }
        if (to < 0) break;
        if (/\S/.test(text)) yield { text: withoutBom(text), number, ended: true };
        text = "";
        from = to + 1;
      }
    }
    if (/\S/.test(text)) yield { text: withoutBom(text), number, ended: false };
  }

  /** Reads whatever is left, and returns the SHA-256 of the file's bytes as they are on disk. */
  finish(): string {
    while (!this.#rest.next().done);
    return this.#hash.copy().digest("hex");
  }

  close(): void {
    this.#rest.return();
  }

  *#normalised(): Generator<string, void> {
    let afterReturn = false;
    const clean = (raw: string): string => {
      const rest = afterReturn && raw.startsWith("\n") ? raw.slice(1) : raw;
      const text = rest.includes("\r") ? rest.replace(/\r\n?/g, "\n") : rest;
      if (raw !== "") afterReturn = raw.endsWith("\r");
      this.#line += countLines(text);
      return text;
    };
    // Nothing is replaced by U+FFFD: that could make two different values equal.
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    for (const block of this.#inflated()) {
      if (block.length === 0) continue;
      decoder ??= new TextDecoder(BOMS.get(block[0]!) ?? "utf-8", { fatal: true });
      try {
        yield clean(decoder.decode(block, { stream: true }));
      } catch {
        // The block may start with the end of a character.
        clean(/^\ufffd{0,3}[^\ufffd]*/.exec(new TextDecoder(decoder.encoding).decode(block))![0]);
        throw this.bad(this.#line, `these bytes are not ${decoder.encoding.toUpperCase()}: save the file as UTF-8`);
      }
    }
    try {
      decoder?.decode();
    } catch {
      this.cutShort = true;
    }
  }

  *#inflated(): Generator<Uint8Array, void> {
    const fd = onFile(this.path, () => openSync(this.path, "r"));
    try {
      const first = this.#block(fd);
      if (isGzip(first)) this.cutShort = !(yield* gunzip(this.path, this.#blocks(fd, first)));
      else yield* this.#blocks(fd, first);
    } finally {
      closeSync(fd);
    }
  }

  *#blocks(fd: number, first: Buffer): Generator<Buffer, void> {
    for (let block = first; block.length > 0; block = this.#block(fd)) yield block;
  }

  /** A full block, unless the file ends: a pipe may give less than was asked for. */
  #block(fd: number): Buffer {
    const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
    let size = 0;
    for (let got = 1; got > 0 && size < BLOCK_BYTES; size += got) {
      got = onFile(this.path, () => readSync(fd, buffer, size, BLOCK_BYTES - size, null));
    }
    this.#hash.update(buffer.subarray(0, size));
    return buffer.subarray(0, size);
  }
}

const withoutBom = (text: string): string => (text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
