import { bytesOf, Gap, type HttpResponse, LIMITS, type RawHeaders } from "#evidence";

/** Leaves room for the headers, so that a large body is a gap by itself and the status stays readable. */
const MAX_BODY_BYTES = LIMITS.valueBytes - 2 ** 20;

export const recordableBody = (body: Uint8Array): Uint8Array => (body.length > MAX_BODY_BYTES ? tooLarge() : body);

const gap = (reason: string): Uint8Array => new Gap(reason) as unknown as Uint8Array;
const tooLarge = (): Uint8Array => gap(`a body larger than ${MAX_BODY_BYTES} bytes`);

export interface BodyReader {
  /** A reader without this takes `bytes` at the end. */
  data?(chunk: Buffer): void;
  end(error: Error | undefined): void;
}

/** A response whose head has arrived. Its body may still be on its way. */
export class Reply {
  ended = false;
  error: Error | undefined;
  #chunks: Buffer[] = [];
  #size = 0;
  #reader: BodyReader | undefined;

  constructor(
    readonly status: number,
    readonly statusText: string,
    readonly headers: RawHeaders,
    /** Gives up on the rest of the body. */
    readonly cancel: (reason: Error) => void,
  ) {}

  /** The bytes so far. */
  get bytes(): Buffer {
    if (this.#chunks.length !== 1) this.#chunks = [Buffer.concat(this.#chunks)];
    return bytesOf(this.#chunks[0]!);
  }

  /** What a receipt keeps. A body that is not whole is a gap, so that no claim takes a part for all of it. */
  recorded(headers: RawHeaders): HttpResponse {
    const { status } = this;
    if (this.#size > MAX_BODY_BYTES) return { status, headers, body: tooLarge() };
    if (this.ended && !this.error) return { status, headers, body: this.bytes };
    return { status, headers, body: gap("a body that did not arrive whole"), partialBody: this.bytes };
  }

  /** Hands the body, from its start, to the first reader that asks. */
  read(reader: BodyReader): void {
    if (this.#reader) return;
    this.#reader = reader;
    if (this.#size > 0) reader.data?.(this.bytes);
    if (this.ended) reader.end(this.error);
  }

  /** No reader, present or later, hears any more. */
  detach(): void {
    this.#reader = { end: () => undefined };
  }

  data(chunk: Buffer): void {
    this.#size += chunk.length;
    if (this.#size <= MAX_BODY_BYTES || !this.#reader?.data) this.#chunks.push(chunk);
    this.#reader?.data?.(chunk);
  }

  end(error: Error | undefined): void {
    this.ended = true;
    this.error = error;
    this.#reader?.end(error);
  }
}
