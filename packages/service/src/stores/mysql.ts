/**
 * A throwaway MySQL server. A reset refills each table that was written: triggers would not do, since a cascading
 * foreign key fires none.
 */
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { LOOPBACK } from "#drivers";
import { messageOf } from "#evidence";
import type { Launch, Programs } from "../programs.js";
import { type Column, differingIds, type Store } from "./store.js";

/** What is used of the `mysql2` package, which is the service's own. */
interface Driver {
  createConnectionPromise(options: object): Promise<Connection>;
}
interface Connection {
  query(text: string, values?: unknown[]): Promise<[unknown, unknown]>;
  on(event: "error", hear: () => void): void;
  destroy(): void;
}

/** A table's copy in the database `kept`, and the next number of its `AUTO_INCREMENT`. */
interface Kept {
  copy: string;
  columns: string;
  next: string | null;
}
type Tables = Map<string, Kept>;

const START_MS = 60_000;
const INSTALL = "sudo apt-get install mysql-server, or micromamba install -c conda-forge mysql-server mysql-client";
/** The user's own option files would point it at their data. */
const SERVER = ["mysqld", "--no-defaults", ...(process.getuid?.() === 0 ? ["--user=root"] : [])];
const SETTINGS = [
  `--bind-address=${LOOPBACK}`,
  "--socket=socket",
  "--mysqlx=OFF",
  // The proxy reads what passes.
  "--tls-version=",
  "--skip-log-bin",
  "--secure-file-priv=NULL",
  "--innodb-flush-log-at-trx-commit=0",
  "--innodb-doublewrite=OFF",
];
const DUMP = ["--single-transaction", "--routines", "--no-tablespaces", "--set-gtid-purged=OFF", "--hex-blob"];
const SESSION = `set foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO', information_schema_stats_expiry = 0,
  lock_wait_timeout = 2, innodb_lock_wait_timeout = 2, group_concat_max_len = 1000000, time_zone = '+00:00'`;
/** A lock was not given in time, or a table or a column has gone. */
const CANNOT_REFILL = [1205, 1146, 1054];

/** For each table, something that changes when it is written. A truncation is counted for all. */
const STAMPS = `select object_name as name, concat(count_write, ' ', (
    select sum(count_star) from performance_schema.events_statements_summary_global_by_event_name
    where event_name in ('statement/sql/truncate', 'statement/sql/drop_table', 'statement/sql/rename_table'))) as stamp
  from performance_schema.table_io_waits_summary_by_table where object_schema = 'service'`;
const CASCADES = `select referenced_table_name as parent, table_name as child from information_schema.referential_constraints
  where constraint_schema = 'service' and (delete_rule in ('CASCADE', 'SET NULL') or update_rule in ('CASCADE', 'SET NULL'))`;
const TRIGGERED = `select event_object_table as name from information_schema.triggers
  where trigger_schema = 'service' and event_manipulation <> 'UPDATE'`;
const TABLES = `select table_name as name, cast(auto_increment as char) as next from information_schema.tables
  where table_schema = 'service' and table_type = 'BASE TABLE'`;
const COLUMNS = `select table_name as owner, column_name as name, data_type as type, extra as extra, column_key as role
  from information_schema.columns where table_schema = 'service' order by ordinal_position`;

type Described = Record<"owner" | "name" | "type" | "extra" | "role", string>;

const quote = (name: string): string => `\`${name.replaceAll("`", "``")}\``;

/** Starts a server with an empty database, or with a copy of the one at `source`, which is only read. */
export async function openMysql(programs: Programs, variable: string, source?: URL): Promise<Mysql> {
  const driver = programs.load<Driver>("mysql2", "a mysql store");
  const launch = { cwd: programs.folder(variable), install: INSTALL };
  const data = `--datadir=${join(launch.cwd, "data")}`;
  await programs.run("mysqld --initialize", [...SERVER, data, "--initialize-insecure"], launch);
  const password = programs.secret(randomBytes(12).toString("hex"));
  writeFileSync(join(launch.cwd, "first"), `alter user root@localhost identified by '${password}';\n`);
  const port = await programs.port();
  const command = [...SERVER, data, `--port=${port}`, `--init-file=${join(launch.cwd, "first")}`, ...SETTINGS];
  const server = programs.start(`the mysql store ${variable}`, command, launch);
  let connection!: Connection;
  // A first log-in needs a secure channel. The server then remembers it, and lets the service in over plain TCP.
  const socketPath = join(launch.cwd, "data/socket");
  const options = { socketPath, user: "root", password, multipleStatements: true, dateStrings: true };
  const connect = async (): Promise<undefined> => void (connection = await driver.createConnectionPromise(options));
  await server.ready(() => connect().catch(messageOf), START_MS);
  // A query that is under way is rejected too, and that is where the error is seen.
  connection.on("error", () => undefined);
  programs.atClose(() => connection.destroy());
  await connection.query(`${SESSION}; create database service; create database kept`);
  const store = new Mysql(port, password, connection, programs, launch);
  if (source) {
    await store.dump(`copying ${variable}: mysqldump`, source);
    await store.load();
  }
  return store;
}

export class Mysql implements Store<Tables> {
  readonly kind = "mysql";
  #present: Tables = new Map();
  #stamps = new Map<string, string>();
  #copies = 0;

  constructor(
    readonly port: number,
    private readonly password: string,
    private readonly connection: Connection,
    private readonly programs: Programs,
    private readonly launch: Launch,
  ) {}

  address(port = this.port): string {
    return `mysql://root:${this.password}@${LOOPBACK}:${port}/service`;
  }

  keepOrigin(): Promise<void> {
    return this.dump("mysqldump", new URL(this.address()));
  }

  async renew(): Promise<void> {
    this.#present = new Map();
    await this.#query("drop database service; drop database kept; create database service; create database kept");
    await this.load();
  }

  dump(title: string, from: URL): Promise<void> {
    return this.#runClient(title, from, ["mysqldump", ...DUMP, "--result-file=dump"]);
  }

  load(): Promise<void> {
    return this.#runClient("mysql", new URL(this.address()), ["mysql"], join(this.launch.cwd, "dump"));
  }

  async checkpoint(): Promise<Tables> {
    const [changed, columns] = [await this.#changed(), await this.#query<Described>(COLUMNS)];
    const tables: Tables = new Map();
    for (const { name, next } of await this.#query<{ name: string; next: string | null }>(TABLES)) {
      let kept = changed.has(name) ? undefined : this.#present.get(name);
      if (!kept) {
        const stored = columns.filter(
          ({ owner, extra }) => owner === name && !/(?:STORED|VIRTUAL) GENERATED/.test(extra),
        );
        kept = { copy: `kept.t${this.#copies++}`, columns: stored.map((each) => quote(each.name)).join(), next };
        await this.#query(`create table ${kept.copy} as select ${kept.columns} from service.${quote(name)}`);
      }
      tables.set(name, kept);
    }
    return (this.#present = tables);
  }

  async restore(wanted: Tables): Promise<boolean> {
    const names = new Set([...(await this.#changed()), ...differingIds(this.#present, wanted)]);
    if (names.size === 0) return true;
    // A refill would fire its triggers, and they cannot be turned off.
    if ((await this.#query<{ name: string }>(TRIGGERED)).some(({ name }) => names.has(name))) return false;
    const statements = [...names].flatMap((name) => {
      const [table, kept] = [`service.${quote(name)}`, wanted.get(name)];
      return [
        `delete from ${table}`,
        kept ? `insert into ${table} (${kept.columns}) select * from ${kept.copy}` : [],
        kept?.next === null ? [] : `alter table ${table} auto_increment = ${kept?.next ?? 1}`,
      ].flat();
    });
    try {
      await this.#query(statements.join(";"));
    } catch (error) {
      if (CANNOT_REFILL.includes((error as { errno: number }).errno)) return false;
      throw error;
    }
    this.#present = wanted;
    await this.#changed();
    return true;
  }

  async skipSequences(): Promise<void> {
    for (const { name, next } of await this.#query<{ name: string; next: string | null }>(TABLES)) {
      if (next === null) continue;
      await this.#query(`alter table service.${quote(name)} auto_increment = ${BigInt(next) + 1000n}`);
      this.#stamps.set(name, "skipped");
    }
  }

  async contents(): ReturnType<Store["contents"]> {
    const described = await this.#query<Described>(COLUMNS);
    const columnOf = ({ name, type, extra, role }: Described): Column => ({
      name,
      type,
      sequence: extra.includes("auto_increment"),
      key: role === "PRI",
    });
    const tables = (await this.#query<{ name: string }>(`${TABLES} order by 1`)).map(async ({ name }) => ({
      name,
      columns: described.filter(({ owner }) => owner === name).map(columnOf),
      rows: await this.#query<Record<string, unknown>>(`select * from service.${quote(name)}`),
    }));
    return Promise.all(tables);
  }

  async #query<Row>(text: string): Promise<Row[]> {
    return (await this.connection.query(text))[0] as Row[];
  }

  /** The tables that may have been written since the last call. */
  async #changed(): Promise<Set<string>> {
    const before = this.#stamps;
    const stamps = await this.#query<{ name: string; stamp: string }>(
      `${STAMPS} and object_name in (select name from (${TABLES.replace(/, cast.* as next/, "")}) existing)`,
    );
    this.#stamps = new Map(stamps.map(({ name, stamp }) => [name, stamp]));
    const changed = new Set(differingIds(before, this.#stamps));
    if (changed.size === 0) return changed;
    const cascades = await this.#query<{ parent: string; child: string }>(CASCADES);
    for (const name of changed) for (const { parent, child } of cascades) if (parent === name) changed.add(child);
    return changed;
  }

  #runClient(title: string, url: URL, [program, ...args]: string[], input?: string): Promise<void> {
    const [user, password, database] = [url.username, url.password, url.pathname.slice(1)].map(decodeURIComponent);
    const address = ["--protocol=tcp", `--host=${url.hostname}`, `--port=${url.port || 3306}`, `--user=${user}`];
    const command = [program!, "--no-defaults", "--get-server-public-key", ...address, ...args, "--", database!];
    return this.programs.runOnInput(title, command, { ...this.launch, input, env: { MYSQL_PWD: password } });
  }
}
