/** A project's files as they are now. They are looked at for every job, so only one that was written to is read. */
import { type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { isBadInput } from "#evidence";
import { digestModules, sourceDigestOf, trustedPath } from "#project";
import type { Source } from "./protocol.js";

/** Two writes this close together may leave the same time on a file. */
const COARSEST_TICK_MS = 2000;
const NAMED_FILES = 3;

export class Checkout {
  readonly #known = new Map<string, { stamp: string; digest: string }>();

  constructor(
    readonly root: string,
    readonly version: string,
  ) {}

  digestOf(path: string): string {
    const stats = this.#stat(path);
    if (!stats?.isFile()) return "absent";
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const known = this.#known.get(path);
    if (known?.stamp === stamp) return known.digest;
    const [, digest] = digestModules(this.root, [path])[0]!;
    if (Date.now() - stats.ctimeMs > COARSEST_TICK_MS) this.#known.set(path, { stamp, digest });
    return digest;
  }

  /** The first of the files to have been written since a moment, whatever it now holds. */
  writtenSince(moment: number, paths: readonly string[]): string | undefined {
    return paths.find((path) => {
      const written = this.#stat(path)?.ctimeMs ?? 0;
      // A time in the future is another machine's clock, and would hold for every process that we start.
      return written >= moment && written <= Date.now() + 1;
    });
  }

  /** Why this checkout cannot do work on a source, if it cannot. */
  refusalOf({ version, files, modules, sourceDigest }: Source): string | undefined {
    if (version !== this.version) return `it has Inquest ${this.version}, and the caller has ${version}`;
    try {
      for (const file of files) trustedPath(this.root, file, "the job");
    } catch (error) {
      if (!isBadInput(error)) throw error;
      return error.message;
    }
    const listed = new Set(modules.map(([path]) => path));
    if (sourceDigestOf(modules) !== sourceDigest || !files.every((file) => listed.has(file)))
      return "the job's source digest does not fit its files";
    const others = modules.filter(([path, digest]) => this.digestOf(path) !== digest).map(([path]) => path);
    if (others.length === 0) return undefined;
    const more = others.length > NAMED_FILES ? ` and ${others.length - NAMED_FILES} more` : "";
    return `its source differs in ${others.slice(0, NAMED_FILES).join(", ")}${more}`;
  }

  #stat(path: string): Stats | undefined {
    try {
      return statSync(join(this.root, path));
    } catch {
      return undefined;
    }
  }
}
