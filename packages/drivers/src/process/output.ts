/** A line that is longer than this is cut into pieces. */
const LONGEST_LINE = 2 ** 20;
const KEPT_BYTES = 2 ** 20;
const NEWLINE = 10;

/**
 * One of a process's output streams, as lines with their endings. A pipe cuts its bytes at arbitrary places, which
 * would differ between equal runs and could split a secret.
 */
export class Output {
  /** The latest lines. */
  #lines: Buffer[] = [];
  #keptBytes = 0;
  /** The position in `#lines` of the first one that no wait has passed. */
  #unread = 0;
  #partial: Buffer = Buffer.alloc(0);
  /** A prompt that has been matched must not match again once its line ends. */
  #partialWasMatched = false;

  constructor(private readonly onLine: (line: Buffer) => void) {}

  /** The last mebibyte or more, as text. */
  get text(): string {
    return Buffer.concat([...this.#lines, this.#partial]).toString();
  }

  take(chunk: Buffer): void {
    const bytes = this.#partial.length > 0 ? Buffer.concat([this.#partial, chunk]) : chunk;
    let from = 0;
    for (;;) {
      const end = Math.min(bytes.indexOf(NEWLINE, from) + 1 || Infinity, from + LONGEST_LINE);
      if (end > bytes.length) break;
      this.#add(bytes.subarray(from, end));
      from = end;
    }
    this.#partial = bytes.subarray(from);
  }

  /** Ends the present line, though it has no ending. */
  flush(): void {
    if (this.#partial.length > 0) this.#add(this.#partial);
    this.#partial = Buffer.alloc(0);
  }

  /** The first line after the last match that passes the test, without its ending, and its bytes if it has ended. */
  match(test: (line: string) => boolean, unended: boolean): { text: string; bytes?: Buffer } | undefined {
    for (let at = this.#unread; at < this.#lines.length; at++) {
      const bytes = this.#lines[at]!;
      const text = bytes.toString().replace(/\r?\n$/, "");
      if (!test(text)) continue;
      this.#unread = at + 1;
      return { text, bytes };
    }
    const text = this.#partial.toString();
    if (!unended || this.#partialWasMatched || text === "" || !test(text)) return undefined;
    this.#partialWasMatched = true;
    return { text };
  }

  #add(line: Buffer): void {
    this.#lines.push(line);
    if (this.#partialWasMatched) this.#unread = this.#lines.length;
    this.#partialWasMatched = false;
    if ((this.#keptBytes += line.length) > 2 * KEPT_BYTES) this.#forgetOldest();
    this.onLine(line);
  }

  #forgetOldest(): void {
    let count = 0;
    while (this.#keptBytes - this.#lines[count]!.length >= KEPT_BYTES) this.#keptBytes -= this.#lines[count++]!.length;
    this.#lines = this.#lines.slice(count);
    this.#unread = Math.max(0, this.#unread - count);
  }
}
