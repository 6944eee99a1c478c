/** The container: frames under a SHA-256 chain. docs/receipts.md specifies it. */
import { createHash } from "node:crypto";
import { closeSync, fsyncSync, openSync, renameSync, writeFileSync } from "node:fs";
import { BadInput, onFile } from "../bad-input.js";
import { LIMITS } from "../value/limits.js";
import { reading } from "./cursor.js";

export const FORMAT_VERSION = 1;
export const FRAME = { header: 0x48, run: 0x52, events: 0x45, runEnd: 0x44, summary: 0x53 } as const;

const MAGIC = Buffer.from("INQUEST");
const PREAMBLE = Buffer.concat([MAGIC, Buffer.of(FORMAT_VERSION)]);
const HEAD_BYTES = 5;
const LINK_BYTES = 32;

/** Appends frames to a new file. Each frame is one write, so a crash leaves whole frames and at most one torn. */
export class FrameWriter {
  #fd: number | undefined;
  #link = createHash("sha256").update(PREAMBLE).digest();
  /** The preamble goes out with the first frame. */
  #before = PREAMBLE;
  #failure: unknown;

  constructor(public path: string) {
    this.#fd = onFile(path, () => openSync(path, "wx"));
  }

  append(type: number, payload: Uint8Array): void {
    this.#writing((fd) => {
      if (payload.length > LIMITS.frameBytes) {
        throw new BadInput(
          `${this.path}: a frame of ${payload.length} bytes is past the limit of ${LIMITS.frameBytes}`,
        );
      }
      const head = Buffer.of(type, 0, 0, 0, 0);
      head.writeUInt32BE(payload.length, 1);
      this.#link = createHash("sha256").update(this.#link).update(head).update(payload).digest();
      writeFileSync(fd, Buffer.concat([this.#before, head, payload, this.#link]));
      this.#before = Buffer.alloc(0);
    });
  }

  moveTo(path: string): void {
    onFile(path, () => renameSync(this.path, path));
    this.path = path;
  }

  /** The end of the chain so far. */
  get digest(): string {
    return this.#link.toString("hex");
  }

  /** Makes what was written durable, and returns the end of the chain. */
  sync(): string {
    this.#writing(fsyncSync);
    return this.digest;
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  /** A failure is final. Were the disk to have room again, later frames would seal a file with a hole in it. */
  #writing(write: (fd: number) => void): void {
    const fd = this.#fd;
    if (this.#failure) throw this.#failure;
    if (fd === undefined) throw new Error(`${this.path} is closed`);
    try {
      onFile(this.path, () => write(fd));
    } catch (error) {
      throw (this.#failure = error);
    }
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
  return reading(path, (cursor) => cursor.take(MAGIC.length).equals(MAGIC));
}

/** The digest that a file ends with. It finds a receipt cheaply, and proves nothing until the chain is checked. */
export function claimedDigest(path: string): string {
  return reading(path, (cursor, size) => cursor.peek(Math.max(size - LINK_BYTES, 0), LINK_BYTES).toString("hex"));
}

/** Checks the chain in constant memory, and hands over each intact frame, with its payload if its type is wanted. */
export function scanFrames(
  path: string,
  wanted: ReadonlySet<number>,
  take: (type: number, payload: Buffer | undefined, offset: number) => void,
): Scan {
  return reading(path, (cursor, size) => {
    checkPreamble(path, cursor.take(PREAMBLE.length));
    let link = createHash("sha256").update(PREAMBLE).digest();
    let offset = PREAMBLE.length;
    const stop = (kind: "cut-short" | "corrupt", message: string): Scan => ({
      digest: link.toString("hex"),
      damage: { kind, offset, message },
    });

    for (let type = 0; type !== FRAME.summary;) {
      const head = cursor.take(HEAD_BYTES);
      if (head.length < HEAD_BYTES) return stop("cut-short", "the file ends before its summary");
      const length = head.readUInt32BE(1);
      const end = offset + HEAD_BYTES + length + LINK_BYTES;
      type = head[0]!;
      if (length > LIMITS.frameBytes) return stop("corrupt", `a frame is past the limit of ${LIMITS.frameBytes} bytes`);
      if (end > size) return stop("cut-short", "the file ends inside a frame");

      const hash = createHash("sha256").update(link).update(head);
      const payload = wanted.has(type) ? cursor.take(length) : undefined;
      if (payload) hash.update(payload);
      else cursor.pass(length, (piece) => hash.update(piece));
      const next = hash.digest();
      if (!next.equals(cursor.take(LINK_BYTES))) return stop("corrupt", "a frame does not match its checksum");
      take(type, payload, offset);
      link = next;
      offset = end;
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
