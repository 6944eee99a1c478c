/** A PostgreSQL server of one worker's own, on a free loopback port. */
import { chownSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { World } from "inquest";
import { scratch } from "inquest/files";
import { freePort, spawn } from "inquest/process";

/** Debian keeps the server's programs off the `PATH`, in a folder for each version. */
const DEBIAN = "/usr/lib/postgresql";
const SETTINGS = {
  listen_addresses: "127.0.0.1",
  unix_socket_directories: "",
  fsync: "off",
  shared_buffers: "16MB",
  // It then lies in the data folder, and goes with it however the server ends.
  dynamic_shared_memory_type: "mmap",
  // New statistics could change a plan, and with it what SERIALIZABLE takes for a conflict.
  autovacuum: "off",
};

function searchPath(): string {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  return [process.env["PATH"], ...versions.map((version) => join(DEBIAN, version, "bin"))]
    .filter(Boolean)
    .join(delimiter);
}

/** PostgreSQL refuses to run as root. */
function unprivileged(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const accounts = readFileSync("/etc/passwd", "utf8");
  const idsOf = (name: string): string[] | null => new RegExp(`^${name}:[^:]*:(\\d+):(\\d+):`, "m").exec(accounts);
  const [, uid = 65_534, gid = 65_534] = idsOf("postgres") ?? idsOf("nobody") ?? [];
  return { uid: Number(uid), gid: Number(gid) };
}

async function start(world: World): Promise<string> {
  const folder = scratch(world, "postgres folder");
  const account = unprivileged();
  if (account) chownSync(folder, account.uid, account.gid);
  const options = { ...account, cwd: folder, env: { PATH: searchPath(), LC_ALL: "C" }, recordOutput: false };

  const flags = ["--pgdata=data", "--username=orders", "--auth=trust", "--encoding=UTF8", "--no-sync"];
  const initdb = spawn(world, "initdb", "initdb", flags, options);
  if ((await initdb.exited()).code !== 0) throw new Error(`initdb failed: ${initdb.stderr}`);

  const port = await freePort(world);
  const settings = Object.entries({ ...SETTINGS, port }).map(([name, value]) => `--${name}=${value}`);
  // Unlike a kill, an immediate shutdown frees the server's shared memory.
  const server = spawn(world, "postgres", "postgres", ["-D", "data", ...settings], {
    ...options,
    stopSignal: "SIGQUIT",
  });
  await server.ready({ line: "ready to accept connections" });
  return `postgres://orders@127.0.0.1:${port}/postgres`;
}

export const postgresUrl = (world: World): Promise<string> => world.once("postgres", () => start(world));
