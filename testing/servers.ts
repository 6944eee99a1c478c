/** For slow tests: real servers on free loopback ports. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export interface Server {
  url: string;
  stop(): Promise<void>;
}

const DEBIAN_POSTGRES = "/usr/lib/postgresql";
/** PostgreSQL refuses to run as root. */
const NOBODY = 65_534;

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function start(program: string, args: string[], ready: string, options = {}): Promise<Server["stop"]> {
  const child = spawn(program, args, options);
  const closed = once(child, "close");
  let output = "";
  await new Promise((resolve, reject) => {
    const hear = (chunk: Buffer): void => void ((output += String(chunk)).includes(ready) && resolve(undefined));
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    closed.then(() => reject(new Error(`${program} ended: ${output}`)), reject);
  });
  return async () => void (child.kill("SIGINT"), await closed);
}

export async function redis(): Promise<Server> {
  const port = await freePort();
  const args = ["--port", String(port), "--bind", "127.0.0.1", "--save", ""];
  return { url: `redis://127.0.0.1:${port}`, stop: await start("redis-server", args, "Ready to accept") };
}

export async function postgres(): Promise<Server> {
  const bin = existsSync(DEBIAN_POSTGRES) ? join(DEBIAN_POSTGRES, readdirSync(DEBIAN_POSTGRES)[0]!, "bin") : "";
  const cwd = mkdtempSync(join(tmpdir(), "inquest-postgres-"));
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(cwd, NOBODY, NOBODY);
  await promisify(execFile)(join(bin, "initdb"), ["-D", "data", "-U", "test", "-A", "trust", "-N"], { cwd, ...user });
  const port = await freePort();
  const args = ["-D", "data", "-p", String(port), "-h", "127.0.0.1", "-k", "", "-F"];
  const stop = await start(join(bin, "postgres"), args, "ready to accept", { cwd, ...user });
  return {
    url: `postgres://test@127.0.0.1:${port}/postgres`,
    stop: () => stop().finally(() => rmSync(cwd, { recursive: true, force: true })),
  };
}
