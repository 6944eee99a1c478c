/** A running service as `prepare` gets it: in real time, with nothing scheduled or recorded. */
import { clientOf, Exchange, type Http, type Outgoing, Reply } from "#drivers";
import { Client } from "./client.js";
import type { Checkpoint, Deployment, StoreAccess } from "./deployment.js";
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
  /** Moves every sequence on by 1,000, which shows the values that depend on one. */
  skipSequences(): Promise<void>;
  /** Starts the processes again, on the stores as they were before the first start. */
  restart(): Promise<void>;
  /** Says that the service keeps state in memory, so that each run needs a restart, and this preparation again. */
  restartEachRun(): void;
}

/** A response that goes on for longer, such as a stream of events, is handed over as it is. */
const BODY_MS = 1000;

async function send(deployment: Deployment, client: Client, { request, url, signal }: Outgoing): Promise<Reply> {
  if (url.origin !== client.url) throw new Error(`${url.origin} was not called: it is not the service`);
  const { activity } = deployment;
  let reply: Reply | undefined;
  let limit: NodeJS.Timeout | undefined;
  deployment.requests++;
  try {
    await new Promise<void>((resolve, reject) => {
      const exchange: Exchange = new Exchange(client.connections, request, url.pathname + url.search, {
        sent: (_headers, socket) => void [client.sent(socket), activity.changed()],
        head(status, text, headers) {
          reply = new Reply(status, text, headers, (reason) => exchange.abort(reason));
          limit = setTimeout(resolve, BODY_MS);
        },
        data: (chunk) => reply!.data(chunk),
        end: (error) => (reply ? resolve(reply.end(error)) : reject(error)),
      });
      signal?.addEventListener("abort", () => exchange.abort(signal.reason as Error));
    });
  } finally {
    clearTimeout(limit);
    deployment.requests--;
  }
  await deployment.settle();
  return reply!;
}

/** Lends `use` the service, and closes its connections afterwards. */
export async function withPlain<T>(
  deployment: Deployment,
  restartEachRun: () => void,
  use: (service: PlainService) => T | PromiseLike<T>,
): Promise<T> {
  const clients = deployment.ports.map((port) => new Client(port, deployment.activity));
  const disconnect = (): void => clients.forEach(({ connections }) => connections.close());
  const replicas = clients.map((client) => ({
    url: client.url,
    ...clientOf(client.url, (outgoing) => send(deployment, client, outgoing)),
  }));
  try {
    return await use({
      ...replicas[0]!,
      replicas,
      get starts() {
        return deployment.starts;
      },
      contents: (options) => deployment.contents(options),
      checkpoint: () => deployment.checkpoint(),
      async restore(checkpoint) {
        disconnect();
        if (await deployment.restore(checkpoint)) return;
        throw new Error(`${deployment.plan.name} has changed a table's columns or kept a lock, so it must restart`);
      },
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
      async skipSequences() {
        for (const store of deployment.stores.values()) await store.skipSequences?.();
      },
      async restart() {
        disconnect();
        await deployment.restart();
      },
      restartEachRun,
    });
  } finally {
    disconnect();
  }
}
