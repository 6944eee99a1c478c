/** A throwaway MongoDB server. It is a replica set of one, which has transactions, and a log of what to put back. */
import { isListening, LOOPBACK } from "#drivers";
import { BadInput, messageOf } from "#evidence";
import type { Programs } from "../programs.js";
import { column, differingIds, type Store } from "./store.js";

type Document = Record<string, unknown>;

/** What is used of the `mongodb` package, which is the service's own. */
interface Driver {
  MongoClient: { connect(url: string, options: object): Promise<Client> };
  BSON: {
    EJSON: { stringify(value: unknown, options?: object): string; parse(text: string, options: object): unknown };
  };
}
interface Client {
  db(name?: string): Database;
  close(): Promise<void>;
}
interface Database {
  command(command: Document): Promise<Document>;
  listCollections(): AsyncIterable<{ name: string; type: string; options: Document }>;
  collection(name: string): {
    find(filter: Document, options?: object): { toArray(): Promise<Document[]> };
    listIndexes(): { toArray(): Promise<Document[]> };
    insertMany(documents: Document[], options: object): Promise<unknown>;
    deleteMany(filter: Document, options: object): Promise<unknown>;
  };
}
interface Logged {
  op: string;
  ns: string;
  o: { _id?: unknown; applyOps?: Logged[] };
  o2?: { _id?: unknown };
}

/** By a document's id: its collection, a NUL, and its `_id` as extended JSON. */
type Documents = Map<string, Document>;

const DATABASE = "service";
const START_MS = 60_000;
const INSTALL = "micromamba install -c conda-forge mongodb, or see https://www.mongodb.com/docs/manual/installation/";
/** Numbers keep their types. */
const EXACT = { promoteValues: false, bsonRegExp: true };
const CANONICAL = { relaxed: false };
/** A transaction that the service has left open would hold a write up for a minute. */
const WRITING = { bypassDocumentValidation: true, maxTimeMS: 2000 };
const TIMED_OUT = 50;

async function* collectionsOf(database: Database): ReturnType<Database["listCollections"]> {
  for await (const each of database.listCollections()) if (!each.name.startsWith("system.")) yield each;
}

async function copy(from: Database, to: Database): Promise<void> {
  for await (const { name, type, options } of collectionsOf(from)) {
    await to.command({ create: name, ...options });
    if (type === "view") continue;
    const documents = await from.collection(name).find({}, EXACT).toArray();
    if (documents.length > 0) await to.collection(name).insertMany(documents, { bypassDocumentValidation: true });
    const indexes = (await from.collection(name).listIndexes().toArray()).filter((index) => index["name"] !== "_id_");
    if (indexes.length > 0) await to.command({ createIndexes: name, indexes });
  }
}

/** Starts a server with an empty database, or with a copy of the one at `source`, which is only read. */
export async function openMongo(programs: Programs, variable: string, source?: URL): Promise<Mongo> {
  const driver = programs.load<Driver>("mongodb", "a mongodb store");
  const port = await programs.port();
  const settings = [
    "--dbpath",
    ".",
    "--port",
    `${port}`,
    "--bind_ip",
    LOOPBACK,
    "--nounixsocket",
    "--replSet",
    "inquest",
  ];
  const launch = { cwd: programs.folder(variable), install: INSTALL };
  const server = programs.start(`the mongodb store ${variable}`, ["mongod", ...settings], launch);
  await server.ready(async () => ((await isListening(port)) ? undefined : "it does not listen"), START_MS);
  const client = await driver.MongoClient.connect(addressAt(port), {});
  programs.atClose(() => client.close());
  const admin = client.db("admin");
  const members = [{ _id: 0, host: `${LOOPBACK}:${port}` }];
  await admin.command({ replSetInitiate: { _id: "inquest", members, writeConcernMajorityJournalDefault: false } });
  const lack = async (): Promise<string | undefined> =>
    (await admin.command({ hello: 1 }))["isWritablePrimary"] ? undefined : "it has not become the primary";
  await server.ready(lack, START_MS);
  if (source) {
    let original: Client | undefined;
    try {
      original = await driver.MongoClient.connect(source.href, { serverSelectionTimeoutMS: 5000 });
      await copy(original.db(), client.db());
    } catch (error) {
      throw new BadInput(`copying ${variable} from ${source.host}: ${messageOf(error)}`);
    } finally {
      await original?.close();
    }
  }
  return new Mongo(port, client, driver.BSON.EJSON);
}

/** Without `directConnection` a client would learn the server's own port, and go around the proxy. */
const addressAt = (port: number): string => `mongodb://${LOOPBACK}:${port}/${DATABASE}?directConnection=true`;

export class Mongo implements Store<Documents> {
  readonly kind = "mongodb";
  #present: Documents | undefined;
  /** The time of the last entry of the log that has been read. */
  #read: unknown;

  constructor(
    readonly port: number,
    private readonly client: Client,
    private readonly json: Driver["BSON"]["EJSON"],
  ) {}

  address(port = this.port): string {
    return addressAt(port);
  }

  keepOrigin(): Promise<void> {
    return copy(this.client.db(), this.client.db("origin"));
  }

  async renew(): Promise<void> {
    this.#present = undefined;
    await this.client.db("admin").command({ killAllSessions: [] });
    await this.client.db().command({ dropDatabase: 1 });
    await copy(this.client.db("origin"), this.client.db());
  }

  async checkpoint(): Promise<Documents> {
    const changed = this.#present && (await this.#changed());
    const documents: Documents = new Map(changed && this.#present);
    for (const id of changed ?? []) documents.delete(id);
    await this.#skipLog();
    for (const [name, filter] of changed ? this.#filters(changed) : await this.#everything()) {
      for (const document of await this.client.db().collection(name).find(filter, EXACT).toArray())
        documents.set(this.#idOf(name, document), document);
    }
    return (this.#present = documents);
  }

  async restore(wanted: Documents): Promise<boolean> {
    const changed = await this.#changed();
    if (!changed) return false;
    const ids = [...new Set([...changed, ...differingIds(this.#present!, wanted)])];
    try {
      for (const [name, filter] of this.#filters(ids)) {
        const collection = this.client.db().collection(name);
        const documents = ids.filter((id) => id.startsWith(`${name}\0`) && wanted.has(id)).map((id) => wanted.get(id)!);
        await collection.deleteMany(filter, { maxTimeMS: WRITING.maxTimeMS });
        if (documents.length > 0) await collection.insertMany(documents, WRITING);
      }
    } catch (error) {
      if ((error as { code?: number }).code === TIMED_OUT) return false;
      throw error;
    }
    this.#present = wanted;
    await this.#skipLog();
    return true;
  }

  async contents(): ReturnType<Store["contents"]> {
    const tables = (await this.#everything()).map(async ([name]) => {
      const documents = await this.client.db().collection(name).find({}).toArray();
      // An id or a date becomes its text, as in a response.
      const rows = JSON.parse(JSON.stringify(documents)) as Document[];
      const fields = [...new Set(rows.flatMap((row) => Object.keys(row)))];
      return { name, columns: fields.map((field) => column(field, "json", field === "_id")), rows };
    });
    return Promise.all(tables);
  }

  #idOf(collection: string, { _id }: { _id?: unknown }): string {
    return `${collection}\0${this.json.stringify([_id], CANONICAL)}`;
  }

  #filters(ids: string[]): [collection: string, filter: Document][] {
    const keys = new Map<string, unknown[]>();
    for (const id of ids) {
      const [name, key] = id.split("\0") as [string, string];
      (keys.get(name) ?? keys.set(name, []).get(name)!).push(...(this.json.parse(key, CANONICAL) as unknown[]));
    }
    return [...keys].map(([name, $in]) => [name, { _id: { $in } }]);
  }

  async #everything(): Promise<[collection: string, filter: Document][]> {
    const names = [];
    for await (const { name, type } of collectionsOf(this.client.db())) if (type !== "view") names.push(name);
    return names.sort().map((name) => [name, {}]);
  }

  #log(filter: Document, options: object): Promise<Document[]> {
    return this.client.db("local").collection("oplog.rs").find(filter, options).toArray();
  }

  async #skipLog(): Promise<void> {
    this.#read = (await this.#log({}, { sort: { $natural: -1 }, limit: 1, projection: { ts: 1 } }))[0]!["ts"];
  }

  /** The documents that have been written, or nothing if a whole collection has gone. */
  async #changed(): Promise<string[] | undefined> {
    // Read backwards, the log shows a write at once. Forwards, it does so only when a thread has caught up.
    const logged = (await this.#log(
      { ts: { $gt: this.#read } },
      { ...EXACT, sort: { $natural: -1 } },
    )) as unknown as Logged[];
    const entries = logged
      .flatMap((entry) => entry.o.applyOps ?? entry)
      .filter(({ ns }) => ns.startsWith(`${DATABASE}.`));
    if (entries.some(({ op, o }) => op === "c" && ["drop", "dropDatabase", "renameCollection"].some((key) => key in o)))
      return undefined;
    return entries.flatMap(({ op, ns, o, o2 }) =>
      "iud".includes(op) ? this.#idOf(ns.slice(DATABASE.length + 1), op === "u" ? o2! : o) : [],
    );
  }
}
