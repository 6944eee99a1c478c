/** Folders and servers for the proofs. Each goes when the process exits, and listens on loopback only. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** PostgreSQL refuses to run as root. */
const NOBODY = 65_534;

export function folder() {
  const path = mkdtempSync(join(tmpdir(), "proof-"));
  process.on("exit", () => rmSync(path, { recursive: true, force: true, maxRetries: 10 }));
  return path;
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function start(program, args, options, ready, stopSignal) {
  const server = spawn(program, args, options);
  process.prependListener("exit", () => server.kill(stopSignal));
  return new Promise((resolve, reject) => {
    let output = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (text) => (output += text).includes(ready) && resolve());
    }
    server.on("error", reject).on("close", () => reject(new Error(`${program} ended: ${output}`)));
  });
}

/** Gives its URL. It needs `initdb` and `postgres` on the PATH. */
export async function postgres() {
  const options = { cwd: folder(), ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }) };
  if (options.uid) chownSync(options.cwd, NOBODY, NOBODY);
  execFileSync("initdb", ["-D", "data", "-U", "proof", "-A", "trust", "--no-sync"], options);
  const port = await freePort();
  const args = ["-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F", "--dynamic_shared_memory_type=mmap"];
  await start("postgres", args, options, "ready to accept", "SIGQUIT");
  return `postgres://proof@127.0.0.1:${port}/postgres`;
}

/** Gives its URL. It needs `mongod` on the PATH. */
export async function mongodb() {
  const port = await freePort();
  const args = ["--dbpath", folder(), "--bind_ip", "127.0.0.1", "--port", port, "--nounixsocket"];
  await start("mongod", args, {}, "Waiting for connections", "SIGKILL");
  return `mongodb://127.0.0.1:${port}/proof`;
}
