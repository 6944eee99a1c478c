/** Compressed bytes, opened so that the secrets in them can be found. */
import zlib from "node:zlib";
import { header, type HttpResponse } from "../http.js";
import { LIMITS } from "../value/limits.js";

/** A flush in place of a finish reads what there is of a body that was cut short. */
const ZLIB = { maxOutputLength: LIMITS.valueBytes, finishFlush: zlib.constants.Z_SYNC_FLUSH };
const BROTLI = { maxOutputLength: LIMITS.valueBytes, finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH };
const { zstdDecompressSync } = zlib as { zstdDecompressSync?: (bytes: Uint8Array, options: object) => Buffer };

const isZlib = (bytes: Uint8Array): boolean => bytes[0] === 0x78 && (0x7800 + bytes[1]!) % 31 === 0;
const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

function undo(encoding: string, bytes: Uint8Array): Buffer | undefined {
  try {
    if (encoding === "br") return zlib.brotliDecompressSync(bytes, BROTLI);
    if (encoding === "zstd") return zstdDecompressSync?.(bytes, { maxOutputLength: LIMITS.valueBytes });
    return isGzip(bytes) || isZlib(bytes) ? zlib.unzipSync(bytes, ZLIB) : zlib.inflateRawSync(bytes, ZLIB);
  } catch {
    return undefined;
  }
}

/** What is in bytes that start as gzip's or zlib's do. */
export function inflated(bytes: Uint8Array): Buffer | undefined {
  const plain = isGzip(bytes) || isZlib(bytes) ? undo("gzip", bytes) : undefined;
  return plain?.length ? plain : undefined;
}

/** An HTTP message with its `Content-Encoding` undone, if it has one that can be. */
export function decodedMessage(value: unknown): HttpResponse | undefined {
  const message = value as HttpResponse | undefined;
  if (!Array.isArray(message?.headers) || message.decoded) return undefined;
  const encodings = header(message, "content-encoding")
    ?.toLowerCase()
    .match(/[\w-]+/g);
  const field = message.partialBody ? "partialBody" : "body";
  let bytes: unknown = message[field];
  if (!encodings) return undefined;
  for (const encoding of encodings.toReversed()) if (bytes instanceof Uint8Array) bytes = undo(encoding, bytes);
  return bytes instanceof Uint8Array ? { ...message, [field]: bytes, decoded: true } : undefined;
}
