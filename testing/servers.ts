/** For slow tests: real servers on free loopback ports. */
import { type ChildProcess, execFile, spawn, type SpawnOptionsWithoutStdio } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export interface Server {
  url: string;
  port: number;
  process: ChildProcess;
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

async function start(
  program: string,
  args: string[],
  ready: string,
  options: SpawnOptionsWithoutStdio,
  stopSignal: NodeJS.Signals,
): Promise<Pick<Server, "process" | "stop">> {
  const child = spawn(program, args, options);
  const closed = once(child, "close");
  let output = "";
  await new Promise((resolve, reject) => {
    const hear = (chunk: Buffer): void => void ((output += String(chunk)).includes(ready) && resolve(undefined));
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    closed.then(() => reject(new Error(`${program} ended: ${output}`)), reject);
  });
  return { process: child, stop: async () => void (child.kill(stopSignal), await closed) };
}

/** It keeps nothing on disk, and can be stopped while it is frozen. */
export async function redis({
  port,
  password,
}: { port?: number | undefined; password?: string } = {}): Promise<Server> {
  port ??= await freePort();
  const args = ["--port", String(port), "--bind", "127.0.0.1", "--save", "", "--requirepass", password ?? ""];
  const url = `redis://${password ? `:${encodeURIComponent(password)}@` : ""}127.0.0.1:${port}`;
  return { url, port, ...(await start("redis-server", args, "Ready to accept", { cwd: tmpdir() }, "SIGKILL")) };
}

export async function postgres(): Promise<Server> {
  const bin = existsSync(DEBIAN_POSTGRES) ? join(DEBIAN_POSTGRES, readdirSync(DEBIAN_POSTGRES)[0]!, "bin") : "";
  const cwd = mkdtempSync(join(tmpdir(), "inquest-postgres-"));
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(cwd, NOBODY, NOBODY);
  await promisify(execFile)(join(bin, "initdb"), ["-D", "data", "-U", "test", "-A", "trust", "-N"], { cwd, ...user });
  const port = await freePort();
  const args = ["-D", "data", "-p", String(port), "-h", "127.0.0.1", "-k", "", "-F"];
  const server = await start(join(bin, "postgres"), args, "ready to accept", { cwd, ...user }, "SIGINT");
  return {
    url: `postgres://test@127.0.0.1:${port}/postgres`,
    port,
    process: server.process,
    stop: () => server.stop().finally(() => rmSync(cwd, { recursive: true, force: true })),
  };
}
