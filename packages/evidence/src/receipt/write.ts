import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { BadInput, onFile } from "../bad-input.js";
import type { Event } from "../events.js";
import { decodeEach, encode, Encoder } from "../value/codec.js";
import { LIMITS } from "../value/limits.js";
import { FRAME, FrameWriter, scanFrames } from "./frames.js";
import { verifyReceipt } from "./read.js";
import type { ReceiptContent, ReceiptHeader, ReceiptSummary, RunEnd, RunStart } from "./receipt.js";

/** A frame of events ends once it has this many bytes. */
const BATCH_BYTES = 2 ** 18;

/** A name as part of a file name. */
export function slug(name: string): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? ["unnamed"];
  return words.join("-").slice(0, 60).replace(/-$/, "");
}

/**
 * Refuses a folder that would take no receipt, and leaves nothing behind. Long work calls this first. It tries, since
 * permissions do not tell of a read-only or immutable place, and root has them all.
 */
export function checkFolder(folder: string): void {
  let nearest = resolve(folder);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    rmdirSync(mkdtempSync(join(nearest, ".inquest-")));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // Room may have been made by the time there is a result, and a failure can go elsewhere.
    if (code === "ENOSPC" || code === "EDQUOT") return;
    const why = code === "ENOTDIR" ? "a file is in the way" : "this folder cannot be written to";
    throw new BadInput(`${folder}: ${why}: give another with --out`, { cause: error });
  }
}

/** Writes a receipt as its parts become known. Until `seal`, the file is `*.partial.receipt` and is not whole. */
export class ReceiptWriter {
  #frames: FrameWriter;
  readonly #stem: string;

  constructor(folder: string, header: ReceiptHeader) {
    onFile(folder, () => mkdirSync(folder, { recursive: true }));
    this.#stem = join(folder, slug(header.name));
    this.#frames = new FrameWriter(this.#partialPath());
    try {
      this.#frames.append(FRAME.header, encode(header));
    } catch (error) {
      this.discard();
      throw error;
    }
  }

  get path(): string {
    return this.#frames.path;
  }

  beginRun(start: RunStart): void {
    this.#frames.append(FRAME.run, encode(start));
  }

  /** An event that repeats an id replaces the earlier one: an action can be written as it starts and as it ends. */
  events(events: readonly Event[]): void {
    const batch = new Encoder();
    for (const event of events)
      if (batch.add(event).size >= BATCH_BYTES) this.#frames.append(FRAME.events, batch.take());
    if (batch.size > 0) this.#frames.append(FRAME.events, batch.take());
  }

  /** Puts in the file's place one whose events have been changed. The old one stays until the new one is complete. */
  rewriteEvents(change: (event: Event) => Event): void {
    const { path } = this;
    const old = this.#frames;
    const fresh = (this.#frames = new FrameWriter(this.#partialPath()));
    try {
      const { digest } = scanFrames(path, new Set(Object.values(FRAME)), (type, payload) => {
        if (type === FRAME.events) this.events((decodeEach(payload!) as Event[]).map(change));
        else fresh.append(type, payload!);
      });
      if (digest !== old.digest) throw new BadInput(`${path}: changed by something else while its run was under way`);
      fresh.moveTo(path);
    } catch (error) {
      this.discard();
      this.#frames = old;
      throw error;
    }
    old.close();
  }

  endRun(end: RunEnd): void {
    if (end.schedule.length > LIMITS.choices) {
      throw new BadInput(
        `${this.path}: a schedule of ${end.schedule.length} choices is past the limit of ${LIMITS.choices}`,
      );
    }
    this.#frames.append(FRAME.runEnd, encode(end));
  }

  /** Ends the file and names it for its digest, so that it never takes another receipt's place. */
  seal(summary: ReceiptSummary): { path: string; digest: string } {
    this.#frames.append(FRAME.summary, encode(summary));
    const digest = this.#frames.sync();
    this.#frames.close();
    // A file that already has the name may be damaged: it is neither trusted nor overwritten.
    const name = `${this.#stem}-${digest.slice(0, 12)}`;
    let path = `${name}.receipt`;
    for (let copy = 2; existsSync(path) && !isReceipt(path, digest); copy++) path = `${name}-${copy}.receipt`;
    if (existsSync(path)) this.discard();
    else onFile(path, () => renameSync(this.path, path));
    return { path, digest };
  }

  /** Leaves the file partial. Returns the end of its chain. */
  close(): string {
    this.#frames.close();
    return this.#frames.digest;
  }

  /** Removes the partial file. It does nothing after `seal`. */
  discard(): void {
    this.#frames.close();
    rmSync(this.path, { force: true });
  }

  #partialPath(): string {
    return `${this.#stem}-${randomBytes(6).toString("hex")}.partial.receipt`;
  }
}

function isReceipt(path: string, digest: string): boolean {
  try {
    return verifyReceipt(path).digest === digest;
  } catch {
    return false;
  }
}

/** Writes a whole receipt into a folder. */
export function writeReceipt(folder: string, content: ReceiptContent): { path: string; digest: string } {
  const { name, kind, file, modules, sourceDigest, seed, createdAt, parents, expectFail, mutation, settings } = content;
  const { verdict, claims, counts, search, repeats, divergence, notes } = content;
  const header = { name, kind, file, modules, sourceDigest, seed, createdAt, parents, expectFail, mutation, settings };
  const writer = new ReceiptWriter(folder, header);
  try {
    for (const { origin, clock, input, events, ...end } of content.runs) {
      writer.beginRun({ origin, clock, input });
      writer.events(events);
      writer.endRun(end);
    }
    return writer.seal({ verdict, claims, counts, search, repeats, divergence, notes });
  } catch (error) {
    writer.discard();
    throw error;
  }
}
