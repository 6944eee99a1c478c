/**
 * How a command and the test runner that it started talk: through a folder, since the runner's workers are not our
 * children. The command leaves a request there, and the workers append lines to a log.
 */
import fs from "node:fs";
import { join } from "node:path";
import type { StrategyName } from "#runner";
import type { LeftOut } from "./left-out.js";

/** The environment variable that names the folder. */
export const CHANNEL = "INQUEST_CHANNEL";
/** The one that names a receipt for `explore` to replay. Users set it too. */
export const REPLAY = "INQUEST_REPLAY";

export interface Budget {
  seed: number;
  strategy: StrategyName;
  runs: number;
  /** Milliseconds. */
  time?: number | undefined;
  shrink?: boolean | undefined;
}

export type Job = { delay?: number | undefined } & (
  | {
      kind: "search";
      budget: Budget;
      nameHolds?: string | undefined;
      only?: string[] | undefined;
      files?: string[] | undefined;
    }
  | {
      kind: "replay";
      receipt: string;
      name: string;
      after: string[];
      needsGreen?: boolean;
      debugPort?: number | undefined;
    }
);

export interface Request {
  root: string;
  /** The folder of the project's vitest. */
  vitest?: string;
  job: Job;
}

export type Line =
  | { kind: "started"; files: number }
  | { kind: "collected"; file: string; names: string[] }
  /** vitest is done with a file, by its absolute path. `message` is what went wrong outside its tests. */
  | { kind: "ended"; file: string; message?: string | undefined }
  /** A worker is at this test. If it says no more within `limit` milliseconds, it is stuck. */
  | { kind: "working"; name: string; pid: number; runs: number; limit?: number | undefined }
  /** `followsReruns`: an earlier test of its file ran more than once, and may have changed what it sees. */
  | ({ kind: "left-out"; followsReruns?: boolean } & LeftOut)
  /** A later one for the same test replaces it, until one is final. */
  | { kind: "result"; name: string; receipt: string; searchMs: number; isFinal: boolean; earlier: string[] };

export const REQUEST_FILE = "request.json";
export const LOG_FILE = "log.jsonl";

// Taken now, since a test may mock them.
const { appendFileSync, readFileSync } = fs;

export interface Channel {
  folder: string;
  request: Request;
  tell(line: Line): void;
}

/** The worker's end, if a command started this process. */
export function openChannel(): Channel | undefined {
  const folder = process.env[CHANNEL];
  if (!folder) return undefined;
  return {
    folder,
    request: JSON.parse(readFileSync(join(folder, REQUEST_FILE), "utf8")) as Request,
    tell: (line) => appendFileSync(join(folder, LOG_FILE), `${JSON.stringify(line)}\n`),
  };
}
