import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onFile } from "../bad-input.js";
import type { Event, Run } from "../events.js";
import { encode } from "../value/codec.js";
import { FRAME, FrameWriter } from "./frames.js";
import type { ReceiptContent, ReceiptHeader, ReceiptSummary } from "./receipt.js";

export type RunStart = Pick<Run, "origin" | "clock" | "input">;
export type RunEnd = Omit<Run, keyof RunStart | "events">;

const BATCH_EVENTS = 1024;
const BATCH_BYTES = 4 * 2 ** 20;

/** A name as part of a file name. */
export function slug(name: string): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? ["unnamed"];
  return words.join("-").slice(0, 60).replace(/-$/, "");
}

/** Writes a receipt as its parts become known. Until `seal`, the file is `*.partial.receipt` and is not whole. */
export class ReceiptWriter {
  readonly #frames: FrameWriter;
  readonly #stem: string;

  constructor(folder: string, header: ReceiptHeader) {
    onFile(folder, () => mkdirSync(folder, { recursive: true }));
    this.#stem = join(folder, slug(header.name));
    this.#frames = new FrameWriter(`${this.#stem}-${randomBytes(6).toString("hex")}.partial.receipt`);
    this.#frames.append(FRAME.header, encode(header));
  }

  get path(): string {
    return this.#frames.path;
  }

  beginRun(start: RunStart): void {
    this.#frames.append(FRAME.run, encode(start));
  }

  /** An event that repeats an id replaces the earlier one: an action can be written as it starts and as it ends. */
  events(events: readonly Event[]): void {
    for (let from = 0; from < events.length; from += BATCH_EVENTS) this.#batch(events.slice(from, from + BATCH_EVENTS));
  }

  endRun(end: RunEnd): void {
    this.#frames.append(FRAME.runEnd, encode(end));
  }

  /** Ends the file and names it for its digest, so that it never takes another receipt's place. */
  seal(summary: ReceiptSummary): { path: string; digest: string } {
    this.#frames.append(FRAME.summary, encode(summary));
    const digest = this.#frames.sync();
    const path = `${this.#stem}-${digest.slice(0, 12)}.receipt`;
    if (!existsSync(path)) onFile(path, () => renameSync(this.path, path));
    this.discard();
    return { path, digest };
  }

  discard(): void {
    this.#frames.close();
    rmSync(this.path, { force: true });
  }

  #batch(events: readonly Event[]): void {
    const payload = encode(events);
    if (payload.length <= BATCH_BYTES || events.length === 1) return this.#frames.append(FRAME.events, payload);
    const size = Math.ceil(events.length / Math.ceil((2 * payload.length) / BATCH_BYTES));
    for (let from = 0; from < events.length; from += size) this.#batch(events.slice(from, from + size));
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
