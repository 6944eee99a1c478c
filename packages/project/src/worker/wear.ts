/** Node never frees an ES module, so each fresh copy of a project holds memory until its worker is replaced. */
const MEBIBYTE = 2 ** 20;
/** Below this many copies a new worker costs more than they do, unless they are large. */
const FEW_COPIES = 200;
const MOST_GROWTH = 512 * MEBIBYTE;

export class Wear {
  #copies = 0;
  #first: { copies: number; bytes: number } | undefined;

  constructor(private readonly bytes: () => number = () => process.memoryUsage.rss()) {}

  /**
   * Whether the worker should be replaced. It may grow by half of what its first job left it with, so one that holds a
   * large `once` resource, which is costly to make again, is kept for longer.
   */
  isWorn(copies: number): boolean {
    if (copies === this.#copies) return false;
    this.#copies = copies;
    const bytes = this.bytes();
    const first = (this.#first ??= { copies, bytes });
    const growth = bytes - first.bytes;
    return growth >= MOST_GROWTH || (copies >= FEW_COPIES && (first.copies >= FEW_COPIES || growth >= first.bytes / 2));
  }
}
