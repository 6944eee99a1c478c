/** A running service as `prepare` gets it: in real time, with nothing scheduled or recorded. */
import { setTimeout as sleep } from "node:timers/promises";
import { clientOf, Exchange, type Http, type Outgoing, Reply } from "#drivers";
import type { Client } from "./client.js";
import type { Checkpoint, Deployment } from "./deployment.js";
import type { StoreAccess } from "./scheduling.js";
import type { ContentsOptions, Table } from "./stores/store.js";

/** One of a service's processes. */
export interface Replica extends Http {
  /** Its origin, for an `Origin` header. */
  readonly url: string;
}

/** A request is answered once its response has ended and the service is quiet again. */
export interface PlainService extends Replica {
  readonly replicas: Replica[];
  /** How often the processes have started. */
  readonly starts: number;
  contents(options?: ContentsOptions): Promise<Table[]>;
  /** Keeps the stores' state. It can be restored until the next start. */
  checkpoint(): Promise<Checkpoint>;
  restore(checkpoint: Checkpoint): Promise<void>;
  /** Says what the service touched in its stores while `work` ran. */
  touched<T>(work: () => Promise<T>): Promise<{ value: T; access: StoreAccess[] }>;
  /** Lets time pass, and then the scheduled jobs run that have come due. */
  wait(milliseconds: number): Promise<void>;
  /** Moves every sequence on by 1,000, which shows the values that depend on one. */
  skipSequences(): Promise<void>;
  /** Starts the processes again, on the stores as they were before the first start. */
  restart(): Promise<void>;
  /** Says whether the service keeps state in memory, so that each run needs a restart, and this preparation again. */
  restartEachRun(isNeeded?: boolean): void;
}

/** A response that goes on for longer, such as a stream of events, is handed over as it is. */
const BODY_MS = 1000;
/** With nothing happening for this long, a request may be waiting for a scheduled job. */
const STALLED_MS = 50;
/** It may also be polling for a job's result, so that something always happens. */
const POLLING_MS = 2000;

/** Lets overdue jobs run whenever a request seems to need them, until the function that it returns is called. */
function allowJobs(deployment: Deployment): () => void {
  const { activity } = deployment;
  const stalled = setInterval(() => deployment.isQuiet && activity.catchUp(), STALLED_MS);
  const polling = setInterval(() => activity.catchUp(), POLLING_MS);
  const moved = (): void => void stalled.refresh();
  activity.watchers.add(moved);
  return () => {
    activity.watchers.delete(moved);
    for (const timer of [stalled, polling]) clearInterval(timer);
  };
}

async function send(deployment: Deployment, client: Client, { request, url, signal }: Outgoing): Promise<Reply> {
  if (url.origin !== client.url) throw new Error(`${url.origin} was not called: it is not the service`);
  let reply: Reply | undefined;
  let limit: NodeJS.Timeout | undefined;
  const holdJobs = allowJobs(deployment);
  deployment.onProgress();
  deployment.requests++;
  try {
    await new Promise<void>((resolve, reject) => {
      const exchange: Exchange = new Exchange(client.connections, request, url.pathname + url.search, {
        sent: (_headers, socket) => void client.sent(socket),
        head(status, text, headers) {
          reply = new Reply(status, text, headers, (reason) => exchange.abort(reason));
          limit = setTimeout(resolve, BODY_MS);
        },
        data: (chunk) => reply!.data(chunk),
        end: (error) => (reply ? resolve(reply.end(error)) : reject(error)),
      });
      signal?.addEventListener("abort", () => exchange.abort(signal.reason as Error));
    }).finally(holdJobs);
    await deployment.settle();
  } finally {
    clearTimeout(limit);
    deployment.requests--;
  }
  return reply!;
}

export function plainServiceOf(deployment: Deployment, restartEachRun: PlainService["restartEachRun"]): PlainService {
  const replicas = deployment.clients.map((client) => ({
    url: client.url,
    ...clientOf(client.url, (outgoing) => send(deployment, client, outgoing)),
  }));
  return {
    ...replicas[0]!,
    replicas,
    get starts() {
      return deployment.starts;
    },
    contents: (options) => deployment.settle().then(() => deployment.contents(options)),
    checkpoint: () => deployment.checkpoint(),
    restore: (checkpoint) => deployment.restore(checkpoint),
    async touched(work) {
      const access: StoreAccess[] = [];
      const hear = (each: StoreAccess): void => void access.push(each);
      deployment.onAccess.add(hear);
      try {
        return { value: await work(), access };
      } finally {
        deployment.onAccess.delete(hear);
      }
    },
    async wait(milliseconds) {
      await sleep(milliseconds);
      deployment.activity.catchUp();
      await deployment.settle();
    },
    async skipSequences() {
      for (const store of deployment.stores.values()) await store.skipSequences?.();
    },
    restart: () => deployment.restart(),
    restartEachRun,
  };
}
