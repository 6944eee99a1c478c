/** Which receipt killed each mutant last time. It is a hint: if it is missing or damaged, only time is lost. */
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isBadInput, type Mutation, onFile, readReceipt, type Receipt, sha256 } from "#evidence";

const INDEX = ".last-kills.json";

/** A derived mutant's name holds its line, which edits elsewhere in the file would change. */
const keyOf = ({ file, find, replace, occurrence }: Mutation): string =>
  sha256(JSON.stringify([file, find, replace, occurrence])).slice(0, 20);

export class LastKills {
  readonly #known: Record<string, unknown>;
  readonly #added: Record<string, string> = {};

  constructor(private readonly folder: string) {
    this.#known = this.#read();
  }

  get(mutation: Mutation): Receipt | undefined {
    const name = this.#known[keyOf(mutation)];
    try {
      return typeof name === "string" ? readReceipt(join(this.folder, basename(name))) : undefined;
    } catch (error) {
      if (!isBadInput(error)) throw error;
      return undefined;
    }
  }

  set(mutation: Mutation, receiptPath: string): void {
    this.#added[keyOf(mutation)] = basename(receiptPath);
  }

  /** It reads the index again, since another shard may have written it meanwhile. */
  save(): void {
    const path = join(this.folder, INDEX);
    onFile(path, () => {
      writeFileSync(`${path}.${process.pid}`, JSON.stringify({ ...this.#read(), ...this.#added }));
      renameSync(`${path}.${process.pid}`, path);
    });
  }

  #read(): Record<string, unknown> {
    try {
      return { ...JSON.parse(readFileSync(join(this.folder, INDEX), "utf8")) };
    } catch {
      return {};
    }
  }
}
