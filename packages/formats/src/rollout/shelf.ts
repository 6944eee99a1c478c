import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";

const BLOCK_LENGTH = 2 ** 16;
const FAST = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };
/** A reader that goes through calls in order also looks ahead to their outputs. */
const OPEN_BLOCKS = 4;

/** Keeps numbered lines compressed and off the heap. It is quick to read them in about the order they were put. */
export class Shelf {
  readonly #blocks: { first: number; bytes: Buffer }[] = [];
  readonly #open = new Map<number, string[]>();
  #newest: string[] = [];
  #newestFirst = 0;
  #newestLength = 0;

  /** Numbers must rise, and a line holds no `\n`. */
  put(number: number, line: string): void {
    if (this.#newest.length === 0) this.#newestFirst = number;
    this.#newest[number - this.#newestFirst] = line;
    if ((this.#newestLength += line.length) < BLOCK_LENGTH) return;
    // The copy is exact in size: zlib's result is a view of a larger buffer.
    const bytes = Buffer.from(brotliCompressSync(this.#newest.join("\n"), FAST));
    this.#blocks.push({ first: this.#newestFirst, bytes });
    [this.#newest, this.#newestLength] = [[], 0];
  }

  get(number: number): string {
    if (this.#newest.length > 0 && number >= this.#newestFirst) return this.#newest[number - this.#newestFirst]!;
    let [low, high] = [0, this.#blocks.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#blocks[middle]!.first <= number) low = middle;
      else high = middle - 1;
    }
    const { first, bytes } = this.#blocks[low]!;
    const lines = this.#open.get(low) ?? brotliDecompressSync(bytes).toString().split("\n");
    this.#open.delete(low);
    this.#open.set(low, lines);
    if (this.#open.size > OPEN_BLOCKS) this.#open.delete(this.#open.keys().next().value!);
    return lines[number - first]!;
  }
}
