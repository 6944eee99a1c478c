/** A Redis server of one worker's own, on a free loopback port. It keeps nothing on disk. */
import type { World } from "inquest";
import { scratch } from "inquest/files";
import { freePort, spawn } from "inquest/process";

async function start(world: World): Promise<string> {
  const port = await freePort(world);
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", ""];
  const options = { cwd: scratch(world, "redis folder"), recordOutput: false };
  await spawn(world, "redis", "redis-server", args, options).ready({ line: "Ready to accept connections" });
  return `redis://127.0.0.1:${port}`;
}

export const redisUrl = (world: World): Promise<string> => world.once("redis", () => start(world));
