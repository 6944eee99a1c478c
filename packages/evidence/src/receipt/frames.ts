/** The container: frames under a SHA-256 chain. docs/receipts.md specifies it. */
import { createHash } from "node:crypto";
import { closeSync, fstatSync, fsyncSync, openSync, readSync, writeFileSync } from "node:fs";
import { BadInput, onFile } from "../bad-input.js";
import { LIMITS } from "../value/limits.js";

export const FORMAT_VERSION = 1;
export const FRAME = { header: 0x48, run: 0x52, events: 0x45, runEnd: 0x44, summary: 0x53 } as const;

const MAGIC = Buffer.from("INQUEST");
const PREAMBLE = Buffer.concat([MAGIC, Buffer.of(FORMAT_VERSION)]);
const HEAD_BYTES = 5;
const LINK_BYTES = 32;
const READ_BYTES = 2 ** 20;

/** Appends frames to a new file. Each frame is one write, so a crash leaves whole frames and at most one torn. */
export class FrameWriter {
  readonly #fd: number;
  #link = createHash("sha256").update(PREAMBLE).digest();

  constructor(readonly path: string) {
    this.#fd = onFile(path, () => openSync(path, "wx"));
    this.#write(PREAMBLE);
  }

  append(type: number, payload: Uint8Array): void {
    if (payload.length > LIMITS.frameBytes) {
      throw new BadInput(`${this.path}: a frame of ${payload.length} bytes is past the limit of ${LIMITS.frameBytes}`);
    }
    const head = Buffer.of(type, 0, 0, 0, 0);
    head.writeUInt32BE(payload.length, 1);
    this.#link = createHash("sha256").update(this.#link).update(head).update(payload).digest();
    this.#write(Buffer.concat([head, payload, this.#link]));
  }

  /** Makes what was written durable, and returns the end of the chain. */
  sync(): string {
    onFile(this.path, () => fsyncSync(this.#fd));
    return this.#link.toString("hex");
  }

  close(): void {
    closeSync(this.#fd);
  }

  #write(bytes: Buffer): void {
    onFile(this.path, () => writeFileSync(this.#fd, bytes));
  }
}

export interface Scan {
  /** The chain's value after the last intact frame. */
  digest: string;
  /** Why the file is not whole, if it is not. */
  damage?: { kind: "cut-short" | "corrupt"; offset: number; message: string };
}

/** Whether a file starts as a receipt does. */
export function looksLikeReceipt(path: string): boolean {
  return reading(path, (read, size) => size >= MAGIC.length && read(0, MAGIC.length).equals(MAGIC));
}

/** Checks the chain in constant memory, and hands over each intact frame whose type is wanted. */
export function scanFrames(
  path: string,
  wanted: ReadonlySet<number>,
  take: (type: number, payload: Buffer, offset: number) => void,
): Scan {
  return reading(path, (read, size) => {
    checkPreamble(path, read(0, Math.min(size, PREAMBLE.length)));
    const piece = Buffer.allocUnsafe(Math.min(size, READ_BYTES));
    let link = createHash("sha256").update(PREAMBLE).digest();
    let offset = PREAMBLE.length;
    const stop = (kind: "cut-short" | "corrupt", message: string): Scan => ({
      digest: link.toString("hex"),
      damage: { kind, offset, message },
    });

    for (let type = 0; type !== FRAME.summary;) {
      if (offset + HEAD_BYTES > size) return stop("cut-short", "the file ends before its summary");
      const head = read(offset, HEAD_BYTES);
      const length = head.readUInt32BE(1);
      const body = offset + HEAD_BYTES;
      type = head[0]!;
      if (length > LIMITS.frameBytes) return stop("corrupt", `a frame is past the limit of ${LIMITS.frameBytes} bytes`);
      if (body + length + LINK_BYTES > size) return stop("cut-short", "the file ends inside a frame");

      const hash = createHash("sha256").update(link).update(head);
      const payload = wanted.has(type) ? read(body, length) : undefined;
      if (payload) hash.update(payload);
      for (let done = 0; !payload && done < length; done += piece.length) {
        hash.update(read(body + done, Math.min(piece.length, length - done), piece));
      }
      const next = hash.digest();
      if (!next.equals(read(body + length, LINK_BYTES))) return stop("corrupt", "a frame does not match its checksum");
      if (payload) take(type, payload, offset);
      link = next;
      offset = body + length + LINK_BYTES;
    }
    return offset === size ? { digest: link.toString("hex") } : stop("corrupt", "bytes follow the summary");
  });
}

function checkPreamble(path: string, preamble: Buffer): void {
  if (preamble.length < PREAMBLE.length || !preamble.subarray(0, MAGIC.length).equals(MAGIC)) {
    throw new BadInput(`${path}: not a receipt, or damaged at its start`);
  }
  const version = preamble[MAGIC.length];
  if (version !== FORMAT_VERSION) {
    throw new BadInput(
      `${path}: receipt format ${version}, and this Inquest reads format ${FORMAT_VERSION}. It is newer, or damaged.`,
    );
  }
}

type Read = (offset: number, length: number, into?: Buffer) => Buffer;

function reading<T>(path: string, use: (read: Read, size: number) => T): T {
  return onFile(path, () => {
    const fd = openSync(path, "r");
    const read: Read = (offset, length, into = Buffer.allocUnsafe(length)) =>
      into.subarray(0, readSync(fd, into, 0, length, offset));
    try {
      return use(read, fstatSync(fd).size);
    } finally {
      closeSync(fd);
    }
  });
}
