/** Asks PostgreSQL which of a pool's or a client's connections wait for a lock. */
import { real } from "../../node/real.js";
import { fieldOf } from "./library.js";

/** The parts of `pg`'s client that are used here. */
interface Client {
  processID: number | null | undefined;
  connectionParameters: { host: string; port: number; user: string; password: unknown; ssl: unknown };
  connect(): Promise<unknown>;
  query(text: string, values: unknown[]): Promise<{ rows: unknown[] }>;
  end(): Promise<void>;
  unref(): void;
  on(event: "error", listener: () => void): void;
}

const BLOCKED = "SELECT pid FROM unnest($1::int[]) AS pid WHERE cardinality(pg_blocking_pids(pid)) > 0";
/** A scenario may drop its own database, which another connection to it would prevent. Locks are seen from any. */
const DATABASE = "postgres";
const IDLE_MS = 1000;

/** One for each server, since a scenario may make a new pool for every run. */
const sides = new Map<string, Side>();

/** A connection of our own, which closes when it is not being used. */
class Side {
  readonly #client: Client;
  readonly #idle = real.setTimeout(() => this.#close(), IDLE_MS).unref();
  /** A client takes one query at a time. */
  #last: Promise<unknown>;

  constructor(
    private readonly key: string,
    like: Client,
  ) {
    const { host, port, user, password, ssl } = like.connectionParameters;
    const config = { host, port, user, password, ssl, database: DATABASE, application_name: "inquest" };
    this.#client = Reflect.construct(like.constructor, [config]) as Client;
    this.#client.on("error", () => this.#close());
    this.#last = this.#client.connect();
    this.#client.unref();
  }

  async count(pids: number[]): Promise<number> {
    const answer = this.#last.then(() => this.#client.query(BLOCKED, [pids]));
    this.#last = answer;
    const { rows } = await answer;
    this.#idle.refresh();
    return rows.length;
  }

  #close(): void {
    if (sides.get(this.key) === this) sides.delete(this.key);
    const end = (): Promise<void> => this.#client.end();
    this.#last.then(end, end).catch(() => undefined);
  }
}

export async function postgresWaiters(target: object): Promise<number> {
  const clients = (fieldOf(target, "_clients") ?? [target]) as Client[];
  if (clients.some(({ processID }) => processID === undefined)) throw new Error("the client has no process id");
  const connected = clients.filter(({ processID }) => processID !== null);
  if (connected.length === 0) return 0;
  const { host, port, user } = connected[0]!.connectionParameters;
  const key = `${user}@${host}:${port}`;
  const side = sides.get(key) ?? sides.set(key, new Side(key, connected[0]!)).get(key)!;
  return side.count(connected.map(({ processID }) => processID!));
}
