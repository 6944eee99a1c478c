/** `copyFile` is one call to Node, but it empties its target and then fills it. This does each half, as libuv does. */
import fs from "node:fs";

const { COPYFILE_EXCL, COPYFILE_FICLONE_FORCE, O_CREAT, O_EXCL, O_WRONLY } = fs.constants;
const PIECE = 2 ** 16;

export class FileCopy {
  /** The source's and the target's, between the halves. */
  readonly #descriptors: number[] = [];

  constructor(
    private readonly from: string,
    private readonly to: string,
  ) {}

  get isOpen(): boolean {
    return this.#descriptors.length > 0;
  }

  /** Does nothing to a copy that is not a plain one or must fail, so that Node can give its own answer. */
  empty(flags: number): void {
    try {
      const source = fs.statSync(this.from);
      const target = fs.statSync(this.to, { throwIfNoEntry: false });
      const isSame = target?.ino === source.ino && target.dev === source.dev;
      if (!source.isFile() || target?.isFile() === false || isSame || flags & COPYFILE_FICLONE_FORCE) return;
      this.#descriptors.push(fs.openSync(this.from, "r"));
      const fd = fs.openSync(this.to, O_WRONLY | O_CREAT | (flags & COPYFILE_EXCL ? O_EXCL : 0), source.mode);
      this.#descriptors.push(fd);
      fs.fchmodSync(fd, source.mode);
      fs.ftruncateSync(fd);
    } catch {
      this.close();
    }
  }

  fill(): void {
    const [from, to] = this.#descriptors as [number, number];
    const piece = Buffer.allocUnsafe(PIECE);
    for (let size = fs.readSync(from, piece); size > 0; size = fs.readSync(from, piece))
      fs.writeFileSync(to, piece.subarray(0, size));
    this.close();
  }

  /** A copy that fails half-way leaves no target. */
  abandon(): void {
    if (this.isOpen) fs.rmSync(this.to, { force: true });
    this.close();
  }

  close(): void {
    for (const fd of this.#descriptors.splice(0)) fs.closeSync(fd);
  }
}
