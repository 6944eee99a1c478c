/** A throwaway PostgreSQL server. */
import { randomBytes } from "node:crypto";
import { chownSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { delimiter, dirname, join } from "node:path";
import type { Client } from "pg";
import { findProgram, LOOPBACK, missingProgram } from "#drivers";
import { messageOf } from "#evidence";
import { unwatched } from "#runner";
import type { Programs } from "../programs.js";
import { CONTENTS, INSTALL, SKIP_SEQUENCES } from "./postgres-undo.js";
import type { ContentsOptions, Store } from "./store.js";

/** The server refuses to run as root. */
const NOBODY = 65_534;
const USER = "postgres";
const DATABASE = "service";
const START_MS = 60_000;
const SETTINGS = [
  `listen_addresses=${LOOPBACK}`,
  "unix_socket_directories=",
  "fsync=off",
  "synchronous_commit=off",
  "full_page_writes=off",
  "jit=off",
  // In its own folder, where a kill leaves nothing behind.
  "dynamic_shared_memory_type=mmap",
  // The scheduler makes real deadlocks, and each costs its run this long.
  "deadlock_timeout=100ms",
];

/** Debian and Red Hat keep the server's programs off the PATH. The newest comes first. */
function packagedFolders(): string[] {
  const within = (parent: string, prefix: string): string[] => {
    try {
      const names = readdirSync(parent).filter((name) => name.startsWith(prefix));
      return names.sort((a, b) => b.localeCompare(a, "en", { numeric: true })).map((name) => join(parent, name, "bin"));
    } catch {
      return [];
    }
  };
  return [...within("/usr/lib/postgresql", ""), ...within("/usr", "pgsql-")];
}

function programsFolder(): string {
  const initdb = findProgram("initdb", [process.env["PATH"], ...packagedFolders()].join(delimiter), ".");
  if (initdb) return dirname(realpathSync(initdb));
  const install = process.platform === "darwin" ? "brew install postgresql" : undefined;
  throw new Error(`a postgres store needs PostgreSQL's server: ${missingProgram("initdb", install)}`);
}

/** Starts a server with an empty database, or with a copy of the one at `source`, which is only read. */
export async function openPostgres(programs: Programs, variable: string, source?: URL): Promise<Postgres> {
  const bin = programsFolder();
  const cwd = programs.folder(variable);
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  // The user's own PGHOST or PGOPTIONS would point these programs elsewhere.
  const env = Object.fromEntries(Object.keys(process.env).flatMap((name) => (/^PG/.test(name) ? [[name]] : [])));
  const password = programs.secret(randomBytes(12).toString("hex"));
  writeFileSync(join(cwd, "password"), password);
  if (user) for (const path of [cwd, join(cwd, "password")]) chownSync(path, NOBODY, NOBODY);
  const locale = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  const layout = ["-D", "data", "-U", USER, "-A", "password", "--pwfile=password", "-N", "-E", "UTF8"];
  await programs.run("initdb", [join(bin, "initdb"), ...layout, `--locale=${locale}`], { cwd, env, ...user });

  const port = await programs.port();
  const command = [join(bin, "postgres"), "-D", "data", "-p", `${port}`, ...SETTINGS.flatMap((each) => ["-c", each])];
  const server = programs.start("PostgreSQL", command, { cwd, env, ...user });
  const store = new Postgres(port, password);
  programs.atClose(() => store.disconnect());
  await server.ready(() => store.administer(`create database ${DATABASE}`).then(() => undefined, messageOf), START_MS);

  // A killed server leaves its System V segment behind, unless that is marked to go with its last user.
  const segment = readFileSync(join(cwd, "data/postmaster.pid"), "utf8").split("\n")[6]?.trim().split(/\s+/)[1];
  if (segment) await programs.run("ipcrm", ["ipcrm", "-m", segment], { cwd }).catch(() => undefined);

  if (source) {
    const title = `copying ${variable}:`;
    const bare = Object.assign(new URL(source), { password: "" });
    // Prisma's and Rails' own parameters, which libpq refuses.
    for (const name of ["schema", "connection_limit", "pool_timeout", "pgbouncer", "pool"])
      bare.searchParams.delete(name);
    const dump = [join(bin, "pg_dump"), "-w", "-Fc", "-Z0", "-f", "copy", "-d", bare.href];
    const secret = source.password ? { PGPASSWORD: decodeURIComponent(source.password) } : {};
    await programs.runOnInput(`${title} pg_dump`, dump, { cwd, env: secret });
    const load = [join(bin, "pg_restore"), "-e", "-O", "-x", "--no-subscriptions", "--no-tablespaces", "-d", DATABASE];
    const target = { PGHOST: LOOPBACK, PGPORT: `${port}`, PGUSER: USER, PGPASSWORD: password };
    await programs.runOnInput(`${title} pg_restore`, [...load, "copy"], { cwd, env: { ...env, ...target } });
  }
  return store;
}

export class Postgres implements Store<number> {
  readonly kind = "postgres";
  #client: Promise<Client> | undefined;
  /** The checkpoint from which the log counts, and the latest that was made. Before the first there is no log. */
  #present = 0;
  #latest = 0;

  constructor(
    readonly port: number,
    private readonly password: string,
  ) {}

  address(port = this.port): string {
    return `postgres://${USER}:${this.password}@${LOOPBACK}:${port}/${DATABASE}`;
  }

  keepOrigin(): Promise<void> {
    return this.administer(`create database origin template ${DATABASE}`);
  }

  async renew(): Promise<void> {
    await this.disconnect();
    this.#present = this.#latest = 0;
    await this.administer(`drop database ${DATABASE} with (force)`, `create database ${DATABASE} template origin`);
  }

  async checkpoint(): Promise<number> {
    if (this.#latest === 0) await this.query(INSTALL);
    await this.query("select _inquest.checkpoint($1, $2)", [this.#present, ++this.#latest]);
    return (this.#present = this.#latest);
  }

  async restore(wanted: number): Promise<boolean> {
    const [{ restored }] = await this.query("select _inquest.restore($1, $2) as restored", [this.#present, wanted]);
    if (restored) this.#present = wanted;
    return restored;
  }

  async skipSequences(): Promise<void> {
    await this.query(SKIP_SEQUENCES);
  }

  contents({ written = false }: ContentsOptions): ReturnType<Store["contents"]> {
    return this.query(CONTENTS, [written, this.#present]);
  }

  /** Asks on a connection of our own, which the proxy does not see. */
  async query<Rows = [{ restored: boolean }]>(text: string, values?: unknown[]): Promise<Rows> {
    const client = await (this.#client ??= this.#connect(DATABASE));
    return (await client.query(text, values)).rows as Rows;
  }

  /** Runs statements from outside the service's database. */
  async administer(...statements: string[]): Promise<void> {
    const client = await this.#connect("postgres");
    try {
      for (const statement of statements) await client.query(statement);
    } finally {
      await client.end();
    }
  }

  async disconnect(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    await client?.then((open) => open.end()).catch(() => undefined);
  }

  async #connect(database: string): Promise<Client> {
    const { default: pg } = await import("pg");
    const { port, password } = this;
    const options = "-c statement_timeout=0";
    const stream = (): Socket => unwatched(new Socket());
    const client = new pg.Client({ host: LOOPBACK, port, user: USER, password, database, ssl: false, options, stream });
    // A query that is under way is rejected too, and that is where the error is seen.
    client.on("error", () => undefined);
    await client.connect();
    return client;
  }
}
