/** `--queue`. The fleet's code, and BullMQ with it, is loaded only when the flag is given. */
import { type Command, Option } from "commander";
import { BadInput } from "#evidence";
import type { Address } from "#fleet";
import type { MutateOptions } from "#mutate";
import type { Project, SearchOptions } from "#project";
import { oneLine, type progress } from "#report";
import { duration } from "./arguments.js";
import { version } from "./version.js";

export interface QueueOptions {
  queue?: string;
  wait?: number;
}

/** What a command needs to spread its work, here or over a queue. */
interface Spreading {
  ranges?: SearchOptions["lanes"];
  mutants?: MutateOptions["lanes"];
  onProgress(text: string): void;
}

const PASSWORD = "INQUEST_QUEUE_PASSWORD";
const WAIT_MS = 30_000;
/** Off a terminal, progress is a line in the log this often. */
const LOG_EVERY_MS = 5000;

// Scenarios inherit the environment, and may record it.
const password = process.env[PASSWORD];
delete process.env[PASSWORD];

/** It has no parser, since Commander would quote a URL that it refused, password and all. */
export const queueOption = (purpose: string): Option =>
  new Option("--queue <url>", `${purpose}, such as redis://host:6379; ${PASSWORD} can give the password`);

export const addressOf = async (url: string): Promise<Address> => (await import("#fleet")).parseAddress(url, password);

export const printNotice = (text: string): void => console.error(`queue: ${oneLine(text)}`);

/** Adds the flags of a command that can hand its work to `inquest worker`. */
export const withQueueOptions = (command: Command): Command =>
  command
    .addOption(queueOption("hand the work to the workers on this Redis"))
    .option("--wait <time>", `with --queue, how long to go without a worker (default: ${WAIT_MS / 1000}s)`, duration);

export async function spread<T>(
  project: Project,
  { queue, wait }: QueueOptions,
  { update, clear }: ReturnType<typeof progress>,
  work: (spreading: Spreading) => Promise<T>,
): Promise<T> {
  if (queue === undefined) {
    if (wait !== undefined) throw new BadInput("--wait has a meaning only with --queue");
    return work({ onProgress: update });
  }
  // It starts while BullMQ loads.
  project.worker().warm();
  const { Call, mutantLanes, rangeLanes } = await import("#fleet");
  const onNotice = (text: string): void => {
    clear();
    printNotice(text);
  };
  let logged = -Infinity;
  const log = (text: string): void => {
    if (performance.now() - logged < LOG_EVERY_MS) return;
    logged = performance.now();
    printNotice(text);
  };
  const options = { address: await addressOf(queue), version, wait: wait ?? WAIT_MS, onNotice };
  return Call.during(project, options, (call) =>
    work({ ranges: rangeLanes(call), mutants: mutantLanes(call), onProgress: process.stderr.isTTY ? update : log }),
  );
}
