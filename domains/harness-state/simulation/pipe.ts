/** A stream of text from one task to another. */
export class Pipe implements AsyncIterable<string> {
  readonly #chunks: string[] = [];
  #closed = false;
  #wake: (() => void) | undefined;

  /** Sends the text in two pieces, since no reader may count on getting a message whole. */
  write(text: string): void {
    if (this.#closed) return;
    this.#chunks.push(text.slice(0, text.length >> 1), text.slice(text.length >> 1));
    this.#wake?.();
  }

  writeLine(message: unknown): void {
    this.write(`${JSON.stringify(message)}\n`);
  }

  close(): void {
    this.#closed = true;
    this.#wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string> {
    while (this.#chunks.length > 0 || !this.#closed) {
      if (this.#chunks.length > 0) yield this.#chunks.shift()!;
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }
}
