/** `world.worker` under a test runner, whose processes each have one worker and know nothing of each other. */
import { createServer } from "node:net";
import { sha256 } from "#evidence";

/** vitest, jest and, from Node 24, `node:test` number their processes from 1. */
const VARIABLES = ["VITEST_POOL_ID", "JEST_WORKER_ID", "NODE_TEST_WORKER_ID"];

let leased: Promise<number> | undefined;

/** A number from 0 that no other process of the runner has at this time. */
export async function workerNumberInRunner(root: string): Promise<number> {
  const given = VARIABLES.map((name) => Number(process.env[name])).find((id) => id >= 1);
  return given === undefined ? (leased ??= lease(root)) : given - 1;
}

/** A name among Linux's abstract sockets has one holder, and is free again when that one ends. */
async function lease(root: string): Promise<number> {
  if (process.platform !== "linux") return 0;
  for (let number = 0; ; number++) {
    const isTaken = await new Promise<boolean>((resolve) => {
      const server = createServer((socket) => socket.destroy()).unref();
      server.on("error", ({ code }: NodeJS.ErrnoException) => resolve(code === "EADDRINUSE"));
      server.listen({ path: `\0inquest-worker-${sha256(root)}-${number}`, exclusive: true }, () => resolve(false));
    });
    if (!isTaken) return number;
  }
}
