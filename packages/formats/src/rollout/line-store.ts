import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onFile } from "#evidence";

const BATCH_BYTES = 2 ** 16;

const closer = new FinalizationRegistry<number>(closeSync);

/** Keeps numbered lines on disk. Its file has no name, so it goes with the store or the process, whatever happens. */
export class LineStore {
  /** Where each line ends, by its number. The next starts there. */
  readonly #ends = [0];
  #unwritten: string[] = [];
  #written = 0;
  #fd: number | undefined;
  #buffer = Buffer.alloc(0);

  /** Numbers start at 1, and must rise. */
  put(number: number, line: string): void {
    const start = this.#ends.at(-1)!;
    while (this.#ends.length < number) this.#ends.push(start);
    this.#ends.push(start + Buffer.byteLength(line));
    this.#unwritten.push(line);
    if (start - this.#written >= BATCH_BYTES) this.#flush();
  }

  get(number: number): string {
    const [start, end] = [this.#ends[number - 1]!, this.#ends[number]!];
    if (this.#unwritten.length > 0) this.#flush();
    if (this.#buffer.length < end - start) this.#buffer = Buffer.allocUnsafe(2 * (end - start));
    return this.#buffer.toString("utf8", 0, readSync(this.#fd!, this.#buffer, 0, end - start, start));
  }

  #flush(): void {
    onFile(tmpdir(), () => writeFileSync((this.#fd ??= this.#open()), this.#unwritten.join("")));
    this.#unwritten = [];
    this.#written = this.#ends.at(-1)!;
  }

  #open(): number {
    const path = join(tmpdir(), `inquest-${randomUUID()}`);
    const fd = openSync(path, "wx+", 0o600);
    closer.register(this, fd);
    unlinkSync(path);
    return fd;
  }
}
