/** A MongoDB server of one worker's own, on a free loopback port. */
import type { World } from "inquest";
import { scratch } from "inquest/files";
import { freePort, spawn } from "inquest/process";

export const mongodbUrl = (world: World): Promise<string> =>
  world.once("mongodb", async () => {
    const port = await freePort(world);
    const args = ["--dbpath", ".", "--bind_ip", "127.0.0.1", "--port", String(port), "--nounixsocket"];
    const options = { cwd: scratch(world, "mongodb folder"), recordOutput: false };
    await spawn(world, "mongodb", "mongod", args, options).ready({ line: "Waiting for connections", timeout: 60_000 });
    return `mongodb://127.0.0.1:${port}/shop`;
  });
