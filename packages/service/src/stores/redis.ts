/** A throwaway Redis server. Its own notifications say which keys to put back. */
import { isUtf8 } from "node:buffer";
import { isListening, LOOPBACK } from "#drivers";
import { BadInput, messageOf } from "#evidence";
import { withUnwatchedSockets } from "#runner";
import type { Programs } from "../programs.js";
import { column, differingIds, type Store } from "./store.js";

type Argument = string | Buffer;

interface Connection {
  send<T = Buffer>(...command: Argument[]): Promise<T>;
  /** Hears every message on the channels that match. */
  listen(pattern: string, hear: (message: Buffer, channel: Buffer) => void): Promise<void>;
  close(): void;
}

interface Entry {
  dump: Buffer;
  /** The milliseconds that it had left, or 0 if it does not expire. */
  life: number;
}

/** By a key's id: its database, a colon, and its bytes as Latin-1. */
interface Keys {
  entries: Map<string, Entry>;
  expiring: string[];
}

const START_MS = 30_000;
/** These change keys with no notification. */
const WHOLESALE = /^cmdstat_(?:flushdb|flushall|swapdb):calls=\d+/gm;
/** `INCR` on a key such as `jobs:id`, `ids:user` or `nextUserId` hands out ids. On any other it counts data. */
const SEQUENCE = /^(?:ids?|seq|sequences?)[\W_]|(?:^|[\W_])(?:(?:next|last)?ids?|seq|sequence)(?:[\W_]counter)?$/i;
const READERS: Record<string, (key: Buffer) => Argument[]> = {
  string: (key) => ["GET", key],
  list: (key) => ["LRANGE", key, "0", "-1"],
  set: (key) => ["SORT", key, "ALPHA"],
  zset: (key) => ["ZRANGE", key, "0", "-1", "WITHSCORES"],
  hash: (key) => ["HGETALL", key],
  stream: (key) => ["XRANGE", key, "-", "+"],
};

async function connect(url: string): Promise<Connection> {
  const { createClient, RESP_TYPES } = await import("@redis/client");
  const client = createClient({ url, RESP: 2, socket: { reconnectStrategy: false } });
  // A command that is under way is rejected too, and that is where the error is seen.
  client.on("error", () => undefined);
  // Else each notification would be a step of the run, which a fault could strike.
  await withUnwatchedSockets(() => client.connect());
  const options = { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer } };
  return {
    send: (...command) => client.sendCommand(command, options),
    listen: (pattern, hear) => client.pSubscribe(pattern, hear, true),
    close: () => void (client.isOpen && client.destroy()),
  };
}

async function* scan(connection: Connection): AsyncGenerator<Buffer[]> {
  for (let cursor = "0"; ;) {
    const [next, keys] = await connection.send<[Buffer, Buffer[]]>("SCAN", cursor, "COUNT", "1000");
    yield keys;
    if ((cursor = String(next)) === "0") return;
  }
}

async function read(connection: Connection, key: Buffer): Promise<Entry | undefined> {
  const asked = [connection.send<Buffer | null>("DUMP", key), connection.send<number>("PTTL", key)] as const;
  const [dump, life] = await Promise.all(asked);
  return dump && life !== -2 ? { dump, life: life < 0 ? 0 : Math.max(life, 1) } : undefined;
}

const write = (connection: Connection, key: Buffer, entry: Entry | undefined): Promise<unknown> =>
  entry ? connection.send("RESTORE", key, `${entry.life}`, entry.dump, "REPLACE") : connection.send("DEL", key);

const idOf = (database: number | string, key: Buffer): string => `${database}:${key.toString("latin1")}`;

const textOf = (reply: unknown): unknown =>
  Array.isArray(reply) ? reply.map(textOf) : Buffer.isBuffer(reply) && isUtf8(reply) ? String(reply) : reply;

const byPairs = (flat: unknown[]): Record<string, unknown> =>
  Object.fromEntries(flat.flatMap((each, at) => (at % 2 ? [] : [[String(each), flat[at + 1]]])));

/** Starts an empty server, or one with a copy of the database at `source`, which is only read. */
export async function openRedis(programs: Programs, variable: string, source?: URL): Promise<Redis> {
  const port = await programs.port();
  const settings = ["--port", `${port}`, "--bind", LOOPBACK, "--save", "", "--notify-keyspace-events", "EA"];
  // A flood of notifications must not cost us the connection that hears them.
  const unlimited = ["--client-output-buffer-limit", "pubsub", "0", "0", "0"];
  const cwd = programs.folder(variable);
  const server = programs.start(`the redis store ${variable}`, ["redis-server", ...settings, ...unlimited], { cwd });
  await server.ready(async () => ((await isListening(port)) ? undefined : "it does not listen"), START_MS);
  const open = async (url: string): Promise<Connection> => {
    const connection = await connect(url);
    programs.atClose(connection.close);
    return connection;
  };
  const [own, listener] = [await open(`redis://${LOOPBACK}:${port}`), await open(`redis://${LOOPBACK}:${port}`)];
  try {
    const original = source && (await open(source.href));
    if (original) {
      for await (const keys of scan(original))
        await Promise.all(keys.map(async (key) => write(own, key, await read(original, key))));
      original.close();
    }
  } catch (error) {
    throw new BadInput(`copying ${variable} from ${source!.host}: ${messageOf(error)}`);
  }
  const store = new Redis(port, own, listener);
  await listener.listen("__keyevent@*", (key, channel) =>
    store.changed(Number.parseInt(`${channel}`.slice(11)), key, `${channel}`.endsWith(":incrby")),
  );
  return store;
}

export class Redis implements Store<Keys> {
  readonly kind = "redis";
  #origin: Keys | undefined;
  #present: Keys = { entries: new Map(), expiring: [] };
  #changed = new Set<string>();
  readonly #sequences = new Set<string>();
  #wholesale: string | undefined;

  constructor(
    readonly port: number,
    private readonly own: Connection,
    private readonly listener: Connection,
  ) {}

  address(port = this.port): string {
    return `redis://${LOOPBACK}:${port}`;
  }

  changed(database: number, key: Buffer, isCounted = false): void {
    const id = idOf(database, key);
    this.#changed.add(id);
    if (isCounted && SEQUENCE.test(`${key}`.replace(/([a-z])([A-Z])/g, "$1 $2"))) this.#sequences.add(id);
  }

  async keepOrigin(): Promise<void> {
    this.#origin = await this.checkpoint();
  }

  async renew(): Promise<void> {
    await this.restore(this.#origin!);
  }

  async checkpoint(): Promise<Keys> {
    const entries = new Map(this.#present.entries);
    await this.#each(await this.#takeChanged(), async (key, id) => {
      const entry = await read(this.own, key);
      if (entry) entries.set(id, entry);
      else entries.delete(id);
    });
    const expiring = [...entries].flatMap(([id, { life }]) => (life > 0 ? [id] : []));
    return (this.#present = { entries, expiring });
  }

  async restore(wanted: Keys): Promise<boolean> {
    const ids = await this.#takeChanged();
    for (const id of differingIds(this.#present.entries, wanted.entries)) ids.add(id);
    // Each run gets the whole of the time that a key had left.
    for (const id of wanted.expiring) ids.add(id);
    this.#present = wanted;
    if (ids.size === 0) return true;
    await this.#each(ids, (key, id) => write(this.own, key, wanted.entries.get(id)));
    await this.#takeChanged();
    return true;
  }

  async skipSequences(): Promise<void> {
    await this.#each(this.#sequences, (key) => this.own.send("INCRBY", key, "1000"));
  }

  async contents(): ReturnType<Store["contents"]> {
    const rows: { key: string; type: string; value: unknown; expires: boolean; sequence?: true }[] = [];
    await this.listener.send("PING");
    for (const [database, keys] of await this.#everyKey()) {
      await this.own.send("SELECT", database);
      const row = async (key: Buffer): Promise<void> => {
        const [type, life] = await Promise.all([
          this.own.send<string>("TYPE", key),
          this.own.send<number>("PTTL", key),
        ]);
        if (type === "none") return;
        const value = textOf(await this.own.send(...(READERS[type]?.(key) ?? ["DUMP", key])));
        const name = database === "0" ? `${key}` : `${database}/${key}`;
        const isMap = type === "hash" || type === "zset";
        rows.push({
          key: name,
          type,
          value: isMap ? byPairs(value as unknown[]) : value,
          expires: life >= 0,
          ...(this.#sequences.has(idOf(database, key)) && { sequence: true }),
        });
      };
      await Promise.all(keys.map(row));
    }
    rows.sort((a, b) => (a.key < b.key ? -1 : 1));
    const columns = [column("key", "text", true), column("type", "text"), column("value", "json")];
    return [{ name: "keys", columns: [...columns, column("expires", "boolean")], rows }];
  }

  async #takeChanged(): Promise<Set<string>> {
    // The answer to a ping comes after every notification so far.
    const [statistics] = await Promise.all([this.own.send("INFO", "commandstats"), this.listener.send("PING")]);
    const wholesale = String(String(statistics).match(WHOLESALE));
    if (wholesale !== this.#wholesale) {
      this.#wholesale = wholesale;
      for (const id of this.#present.entries.keys()) this.#changed.add(id);
      for (const [database, keys] of await this.#everyKey())
        for (const key of keys) this.changed(Number(database), key);
    }
    const changed = this.#changed;
    this.#changed = new Set();
    return changed;
  }

  async #everyKey(): Promise<Map<string, Buffer[]>> {
    const found = new Map<string, Buffer[]>();
    for (const [, database] of String(await this.own.send("INFO", "keyspace")).matchAll(/^db(\d+):/gm)) {
      await this.own.send("SELECT", database!);
      const keys = new Map<string, Buffer>();
      for await (const page of scan(this.own)) for (const key of page) keys.set(key.toString("latin1"), key);
      found.set(database!, [...keys.values()]);
    }
    return found;
  }

  /** `visit` must send its commands before it first waits, so that they follow their own SELECT. */
  async #each(ids: Iterable<string>, visit: (key: Buffer, id: string) => Promise<unknown>): Promise<void> {
    const sent: Promise<unknown>[] = [];
    let selected: string | undefined;
    for (const id of ids) {
      const database = id.slice(0, id.indexOf(":"));
      if (database !== selected) sent.push(this.own.send("SELECT", (selected = database)));
      sent.push(visit(Buffer.from(id.slice(database.length + 1), "latin1"), id));
    }
    await Promise.all(sent);
  }
}
