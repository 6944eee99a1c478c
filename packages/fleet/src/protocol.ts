/**
 * What callers and workers say to each other.
 *
 * Each caller has a BullMQ queue of its own, named for its call, and keeps publishing an offer that says which source
 * its jobs need. A worker replies to each offer, and takes from the queue only while its checkout matches. On one
 * shared queue, idle workers with other source would be the first to grab every job.
 */
import { decode, encode, sha256 } from "#evidence";
import type { Dependencies } from "./dependencies.js";

/** How often a caller repeats its offer. Time is counted in beats, so a process that was suspended blames nobody. */
export const BEAT_MS = 500;
/** How long Redis, or a caller, may be silent before it counts as gone. */
export const PATIENCE_MS = 10_000;
/** How often a job is tried, if it fails or its answer is unsound. */
export const ATTEMPTS = 3;

/** The topic of offers. Replies go to a topic named for the call. */
export const OFFERS = "offers";

/** What a worker must have. */
export interface Source {
  /** Of Inquest. */
  version: string;
  /** Counts the call's searches, each of which has its own source. */
  turn: number;
  /** The files to load, which must be inside the project. */
  files: string[];
  modules: [path: string, digest: string][];
  sourceDigest: string;
}

export type Offer =
  /** `cancelled` are jobs that a worker may still be doing. */
  | { call: string; source: Source; dependencies: Dependencies; cancelled: string[] }
  | { call: string; source?: undefined };

/** A worker with no slots is leaving, or has a `refusal`. */
export interface Reply {
  worker: string;
  turn: number;
  slots: number;
  refusal?: string | undefined;
}

/** A job's data. */
export interface JobData<Details = unknown> {
  source: Source;
  details: Details;
}

/** A job's result. The receipt is in base64. */
export type Answer = { worker: string } & ({ receipt: string } | { badInput: string });

/** A receipt names the job that it answers by this digest, so a job that was damaged on its way out shows too. */
export const digestOfJob = (id: string, order: JobData): string => sha256(JSON.stringify([id, order]));

/** Text for a value that JSON would not keep. */
export const pack = (value: unknown): string => encode(value).toString("base64");
export const unpack = <T>(text: string): T => decode(Buffer.from(text, "base64")) as T;
