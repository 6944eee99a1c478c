import * as fs from "node:fs";
import { BadInput, bytesOf } from "#evidence";
import { type Operation, systemError, type Volume } from "./volume.js";

export type Data = string | NodeJS.ArrayBufferView;
export type Content = Data | Iterable<Data> | AsyncIterable<Data>;
export type Encoded<More = unknown> = BufferEncoding | ({ encoding?: BufferEncoding | null } & More) | null | undefined;
type Position = number | bigint | null | undefined;

interface Span {
  buffer?: NodeJS.ArrayBufferView;
  offset?: number | null;
  length?: number | null;
  position?: Position;
}

export const optionsOf = <More>(given: Encoded<More>): { encoding?: BufferEncoding | null } & Partial<More> =>
  (typeof given === "string" ? { encoding: given } : (given ?? {})) as never;

export const isData = (value: unknown): value is Data => typeof value === "string" || ArrayBuffer.isView(value);

export const millisecondsOf = (time: fs.TimeLike): number => (time instanceof Date ? +time : Number(time) * 1000);

const toBytes = (data: Data, encoding?: BufferEncoding | null): Buffer =>
  typeof data === "string" ? Buffer.from(data, encoding ?? "utf8") : bytesOf(data);

/** An open file. Its calls are recorded with the path by which it was opened. */
export class Handle {
  readonly #volume: Volume;
  readonly #path: string;
  readonly #ino: number;
  #fd: number;

  /** Opens the file at once, so make it inside an effect. */
  constructor(volume: Volume, path: string, flags: string | number, mode: fs.Mode | undefined) {
    const { inodes } = volume;
    const isNew = inodes !== undefined && !fs.existsSync(path);
    this.#fd = fs.openSync(path, flags, mode);
    this.#volume = volume;
    this.#path = volume.show(path);
    this.#ino = inodes ? fs.fstatSync(this.#fd).ino : 0;
    volume.closers.add(this.#release);
    if (isNew) {
      inodes.created(this.#ino);
      volume.entryChanged(path);
    } else if (typeof flags === "string" ? flags.includes("w") : flags & fs.constants.O_TRUNC) {
      inodes?.modified(this.#ino);
    }
  }

  /** Writes, then closes with no scheduling point between: nobody could tell the difference. */
  static async writeAndClose(handle: Handle, method: string, content: Content, options: Encoded): Promise<void> {
    await handle.#writeAll(method, content, options).finally(handle.#release);
  }

  get fd(): number {
    return this.#fd;
  }

  writeFile(content: Content, options?: Encoded): Promise<void> {
    return this.#writeAll("writeFile", content, options);
  }

  appendFile(content: Content, options?: Encoded): Promise<void> {
    return this.#writeAll("appendFile", content, options);
  }

  async write(data: Data, ...rest: unknown[]): Promise<{ bytesWritten: number; buffer: Data }> {
    if (typeof data === "string") {
      const [position, encoding] = rest as [Position, BufferEncoding?];
      return { bytesWritten: await this.#write("write", data, toBytes(data, encoding), position), buffer: data };
    }
    const { bytes, position } = spanOf(data, rest);
    return { bytesWritten: await this.#write("write", bytes, bytes, position), buffer: data };
  }

  async writev(buffers: NodeJS.ArrayBufferView[], position?: Position): Promise<unknown> {
    const bytes = Buffer.concat(buffers.map((each) => bytesOf(each)));
    return { bytesWritten: await this.#write("writev", bytes, bytes, position), buffers };
  }

  async read(...args: unknown[]): Promise<{ bytesRead: number; buffer: NodeJS.ArrayBufferView }> {
    const [buffer, rest] = ArrayBuffer.isView(args[0])
      ? [args[0] as NodeJS.ArrayBufferView, args.slice(1)]
      : [(args[0] as Span | undefined)?.buffer ?? Buffer.alloc(16_384), args];
    const { bytes, position } = spanOf(buffer, rest);
    const bytesRead = await this.#call({
      method: "read",
      input: [bytes.length, position],
      effect: () => fs.readSync(this.#fd, bytes, 0, bytes.length, position ?? null),
      output: (count) => bytes.subarray(0, count),
    });
    return { bytesRead, buffer };
  }

  readFile(options?: Encoded): Promise<string | Buffer> {
    return this.#call({ method: "readFile", input: [], effect: () => fs.readFileSync(this.#fd, options) });
  }

  stat(options?: fs.StatOptions): Promise<fs.Stats | fs.BigIntStats> {
    const effect = (): fs.Stats | fs.BigIntStats => this.#volume.stats(fs.fstatSync(this.#fd, options));
    return this.#call({ method: "stat", input: [], effect, output: this.#volume.summary });
  }

  truncate(length = 0): Promise<void> {
    const effect = (): void => {
      fs.ftruncateSync(this.#fd, length);
      this.#volume.inodes?.modified(this.#ino);
    };
    return this.#call({ method: "truncate", input: [length], effect });
  }

  chmod(mode: fs.Mode): Promise<void> {
    const effect = (): void => {
      fs.fchmodSync(this.#fd, mode);
      this.#volume.inodes?.changed(this.#ino);
    };
    return this.#call({ method: "chmod", input: [mode], effect });
  }

  utimes(atime: fs.TimeLike, mtime: fs.TimeLike): Promise<void> {
    const effect = (): void => {
      fs.futimesSync(this.#fd, atime, mtime);
      this.#volume.inodes?.changed(this.#ino, { atime: millisecondsOf(atime), mtime: millisecondsOf(mtime) });
    };
    return this.#call({ method: "utimes", input: [atime, mtime], effect });
  }

  /** A crash here is a process's, which loses nothing that was written. So there is no need to wait for the disk. */
  sync(): Promise<void> {
    return this.#call({ method: "sync", input: [], kind: "allocate", effect: () => undefined });
  }

  datasync(): Promise<void> {
    return this.#call({ method: "datasync", input: [], kind: "allocate", effect: () => undefined });
  }

  async close(): Promise<void> {
    if (this.#fd >= 0) await this.#volume.call({ method: "close", input: [this.#path], effect: this.#release });
  }

  /** A stream's reads and writes would go around the scheduler. */
  createReadStream(): never {
    throw new BadInput("the files driver has no streams: use read, readFile, write or writeFile");
  }

  createWriteStream(): never {
    return this.createReadStream();
  }

  readLines(): never {
    return this.createReadStream();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  readonly #release = (): void => {
    if (this.#volume.closers.delete(this.#release)) fs.closeSync(this.#fd);
    this.#fd = -1;
  };

  async #writeAll(method: string, content: Content, options: Encoded<{ flush?: boolean }>): Promise<void> {
    const { encoding, flush } = optionsOf(options);
    if (isData(content)) await this.#write(method, content, toBytes(content, encoding), null);
    else for await (const data of content) await this.#write(method, data, toBytes(data, encoding), null);
    if (flush) await this.sync();
  }

  #write(method: string, shown: Data, bytes: Buffer, position: Position): Promise<number> {
    const at = position === null || position === undefined || position < 0 ? null : Number(position);
    return this.#call({
      method,
      input: at === null ? [shown] : [shown, at],
      kind: "write",
      effect: (share) => {
        const length = share(bytes.length);
        for (let done = 0; done < length;)
          done += fs.writeSync(this.#fd, bytes, done, length - done, at === null ? null : at + done);
        if (length > 0) this.#volume.inodes?.modified(this.#ino);
        return length;
      },
    });
  }

  #call<T>(operation: Operation<T>): Promise<Awaited<T>> {
    return this.#volume.call<T>({
      ...operation,
      input: [this.#path, ...operation.input],
      effect: (share) => {
        if (this.#fd < 0) throw systemError("EBADF", operation.method);
        return operation.effect(share);
      },
    });
  }
}

/** The bytes that `(offset, length, position)` or `({ offset, length, position })` picks from a buffer. */
function spanOf(buffer: NodeJS.ArrayBufferView, rest: unknown[]): { bytes: Buffer; position: Position } {
  const [first, second, third] = rest;
  const span = (
    typeof first === "object" && first ? first : { offset: first, length: second, position: third }
  ) as Span;
  const offset = span.offset ?? 0;
  const length = span.length ?? buffer.byteLength - offset;
  if (!(offset >= 0 && length >= 0 && offset + length <= buffer.byteLength)) {
    const error = new RangeError(`${length} bytes at ${offset} do not fit a buffer of ${buffer.byteLength}`);
    throw Object.assign(error, { code: "ERR_OUT_OF_RANGE" });
  }
  return { bytes: bytesOf(buffer).subarray(offset, offset + length), position: span.position };
}
