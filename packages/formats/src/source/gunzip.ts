import { createRequire } from "node:module";
import type { Inflate, ZStream } from "pako";
import { BadInput } from "#evidence";

/** Deflate can grow a thousandfold, so a small step bounds what is held at once. */
const STEP_BYTES = 2 ** 14;

export const isGzip = (start: Uint8Array): boolean => start[0] === 0x1f && start[1] === 0x8b;

/**
 * Inflates gzip members as they come, and returns whether the last one was whole.
 * It uses pako because Node's zlib can stream or be synchronous, but not both.
 */
export function* gunzip(path: string, blocks: Iterable<Uint8Array>): Generator<Uint8Array, boolean> {
  const pako = createRequire(import.meta.url)("pako") as typeof import("pako");
  const ready: Uint8Array[] = [];
  let member: Inflate | undefined;
  let stream: ZStream | undefined;
  const listeners: Partial<Inflate> = {
    onStart: (started) => void (stream = started),
    onData: (bytes) => void ready.push(bytes),
  };
  for (const block of blocks) {
    for (let at = 0; at < block.length;) {
      // Zeros may pad a file after a member.
      if (!member && block[at] === 0) {
        at++;
        continue;
      }
      member ??= Object.assign(new pako.Inflate(), listeners);
      member.push(block.subarray(at, at + STEP_BYTES), pako.Z_SYNC_FLUSH);
      if (member.err) throw new BadInput(`${path}: the gzip data is damaged: ${member.msg}`);
      at += stream!.next_in;
      if (member.ended) member = undefined;
      yield* ready.splice(0);
    }
  }
  return member === undefined;
}
