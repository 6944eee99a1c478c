/** The messages between a supervisor and its worker: each a length, then a value in the receipts' own codec. */
import type { Readable } from "node:stream";
import { decode, encode, type Event } from "#evidence";

/** The worker's descriptors. It writes synchronously, so that its last words arrive even if it is spinning. */
export const FD = { toWorker: 3, fromWorker: 4 } as const;

export type Request = { type: "job"; module: string; name: string; argument: unknown } | { type: "interrupt" };

export type Reply =
  /** A `worn` worker must be replaced before the next job. `emptied` are the lists in `value` that `events` fill. */
  | { type: "done"; value: unknown; worn: boolean; emptied: Event[][] }
  | { type: "events"; run: number; events: Event[] }
  | { type: "bad-input" | "lost" | "defect"; message: string }
  | { type: "group"; pid: number; isGone: boolean }
  | { type: "journal"; path: string };

export function frame(message: Request | Reply): Buffer {
  const payload = encode(message);
  const length = Buffer.alloc(4);
  length.writeUInt32BE(payload.length);
  return Buffer.concat([length, payload]);
}

export function onFrames<M extends Request | Reply>(stream: Readable, take: (message: M) => void): void {
  let chunks: Buffer[] = [];
  let size = 0;
  let needed = 4;
  stream.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    if ((size += chunk.length) < needed) return;
    let bytes = Buffer.concat(chunks);
    while (bytes.length >= (needed = bytes.length < 4 ? 4 : 4 + bytes.readUInt32BE())) {
      take(decode(bytes.subarray(4, needed)) as M);
      bytes = bytes.subarray(needed);
    }
    chunks = [bytes];
    size = bytes.length;
  });
}

/** Kills a process group that we started, if it is still there. */
export function killGroup(pid: number): void {
  try {
    process.kill(process.platform === "win32" ? pid : -pid, "SIGKILL");
  } catch {
    // It has already gone.
  }
}
