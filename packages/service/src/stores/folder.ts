/** A throwaway folder. A reset looks at each entry, and rewrites only those that changed. */
import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { join } from "node:path";
import { onFile } from "#evidence";
import type { Programs } from "../programs.js";
import { column, type Store } from "./store.js";

/** `kept` is the copy of a file, or where a link points. */
type Entry = { type: "file" | "folder" | "link"; mode: number; kept: string };
/** By their paths from the root, parents first. */
type Entries = Map<string, Entry>;

/** A file's times move in steps, so a second write within one step would leave them as they are. */
const TIME_STEP_MS = 20;
const OWNER_WRITES = 0o200;

const typeOf = (stats: fs.Stats): Entry["type"] | undefined =>
  stats.isFile() ? "file" : stats.isDirectory() ? "folder" : stats.isSymbolicLink() ? "link" : undefined;
const stampOf = ({ ino, size, ctimeMs }: fs.Stats): string => `${ino} ${size} ${ctimeMs}`;

/** Links are followed: one that was kept would lead the service to the user's own files. */
function copyWhole(from: string, to: string, parents: string[] = []): void {
  const real = fs.realpathSync(from);
  if (parents.includes(real)) return;
  for (const name of fs.readdirSync(from)) {
    const stats = fs.statSync(join(from, name), { throwIfNoEntry: false });
    if (stats?.isDirectory()) {
      fs.mkdirSync(join(to, name));
      copyWhole(join(from, name), join(to, name), [...parents, real]);
    } else if (stats?.isFile()) {
      fs.copyFileSync(join(from, name), join(to, name), fs.constants.COPYFILE_FICLONE);
      fs.chmodSync(join(to, name), stats.mode | OWNER_WRITES);
    }
  }
}

/** Makes an empty folder, or a copy of `source`, which is only read. */
export function openFolder(programs: Programs, variable: string, source?: string): Folder {
  const root = programs.folder(variable);
  if (source) onFile(source, () => copyWhole(source, root));
  return new Folder(root, programs.folder(`${variable} kept`));
}

export class Folder implements Store<Entries> {
  readonly kind = "files";
  #origin: Entries | undefined;
  #copies = 0;
  /** What each file was last known to hold, and how it looked then. */
  readonly #known = new Map<string, { kept: string; stamp: string | undefined }>();

  constructor(
    private readonly root: string,
    private readonly copies: string,
  ) {}

  address(): string {
    return this.root;
  }

  async keepOrigin(): Promise<void> {
    this.#origin = await this.checkpoint();
  }

  async renew(): Promise<void> {
    await this.restore(this.#origin!);
  }

  async checkpoint(): Promise<Entries> {
    const entries: Entries = new Map();
    for (const [path, stats] of this.#walk()) {
      const [type, full] = [typeOf(stats), join(this.root, path)];
      let kept = type === "link" ? fs.readlinkSync(full) : type === "file" ? this.#copyOf(path, stats) : "";
      if (kept === undefined) {
        fs.copyFileSync(full, (kept = join(this.copies, `${this.#copies++}`)), fs.constants.COPYFILE_FICLONE);
        this.#remember(path, kept, stats);
      }
      if (type) entries.set(path, { type, mode: stats.mode, kept });
    }
    return entries;
  }

  async restore(wanted: Entries): Promise<boolean> {
    fs.mkdirSync(this.root, { recursive: true });
    const found = new Map(this.#walk());
    for (const [path, stats] of [...found].reverse()) {
      const [entry, full] = [wanted.get(path), join(this.root, path)];
      const stays = entry?.type === typeOf(stats) && (entry?.type !== "link" || entry.kept === fs.readlinkSync(full));
      if (stays) continue;
      if (stats.isDirectory()) fs.rmdirSync(full);
      else fs.unlinkSync(full);
      found.delete(path);
      this.#known.delete(path);
    }
    for (const [path, { type, mode, kept }] of wanted) {
      const [stats, full] = [found.get(path), join(this.root, path)];
      if (type === "link") {
        if (!stats) fs.symlinkSync(kept, full);
        continue;
      }
      if (type === "folder" && !stats) fs.mkdirSync(full);
      const isRewritten = type === "file" && !(stats && this.#copyOf(path, stats) === kept);
      if (isRewritten) {
        // In place, for a service that keeps the file open, unless another name shares it or it is read-only.
        if (stats && (stats.nlink > 1 || !(stats.mode & OWNER_WRITES))) fs.unlinkSync(full);
        fs.copyFileSync(kept, full);
        this.#known.set(path, { kept, stamp: undefined });
      }
      // A copy brings its own mode.
      if (isRewritten || stats?.mode !== mode) fs.chmodSync(full, mode);
    }
    return true;
  }

  async contents(): ReturnType<Store["contents"]> {
    const rows = [...this.#walk()].flatMap(([path, stats]) => {
      if (!stats.isFile()) return [];
      const bytes = fs.readFileSync(join(this.root, path));
      return [{ path, content: isUtf8(bytes) ? bytes.toString() : bytes }];
    });
    return [{ name: "files", columns: [column("path", "text", true), column("content", "text")], rows }];
  }

  *#walk(parent = ""): Generator<[path: string, stats: fs.Stats]> {
    for (const name of fs.readdirSync(join(this.root, parent)).sort()) {
      const path = parent ? `${parent}/${name}` : name;
      const stats = fs.lstatSync(join(this.root, path), { throwIfNoEntry: false });
      if (stats) yield [path, stats];
      if (stats?.isDirectory()) yield* this.#walk(path);
    }
  }

  /** The copy that a file still equals, if any. */
  #copyOf(path: string, stats: fs.Stats): string | undefined {
    const known = this.#known.get(path);
    if (!known || known.stamp === stampOf(stats)) return known?.kept;
    if (known.stamp || !fs.readFileSync(known.kept).equals(fs.readFileSync(join(this.root, path)))) return undefined;
    this.#remember(path, known.kept, stats);
    return known.kept;
  }

  #remember(path: string, kept: string, stats: fs.Stats): void {
    this.#known.set(path, { kept, stamp: Date.now() - stats.ctimeMs > TIME_STEP_MS ? stampOf(stats) : undefined });
  }
}
