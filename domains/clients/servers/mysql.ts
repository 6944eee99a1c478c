/** A MySQL server of one worker's own, on a Unix socket. */
import { join } from "node:path";
import type { World } from "inquest";
import { scratch } from "inquest/files";
import { spawn } from "inquest/process";

export const mysqlSocket = (world: World): Promise<string> =>
  world.once("mysql", async () => {
    const cwd = scratch(world, "mysql folder");
    const [options, socket] = [{ cwd, recordOutput: false }, join(cwd, "socket")];
    const flags = [
      "--no-defaults",
      `--datadir=${join(cwd, "data")}`,
      ...(process.getuid?.() === 0 ? ["--user=root"] : []),
    ];
    const making = spawn(world, "mysql set-up", "mysqld", [...flags, "--initialize-insecure"], options);
    if ((await making.exited()).code !== 0) throw new Error(`mysqld failed: ${making.stderr}`);
    const settings = [
      `--socket=${socket}`,
      "--skip-networking",
      "--mysqlx=OFF",
      "--skip-log-bin",
      "--innodb-flush-log-at-trx-commit=0",
    ];
    await spawn(world, "mysql", "mysqld", [...flags, ...settings], options).ready({
      line: "ready for connections",
      timeout: 60_000,
    });
    return socket;
  });
