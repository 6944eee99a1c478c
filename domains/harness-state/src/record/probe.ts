import { basename, join } from "node:path";
import type { Seat } from "../seat.js";

export type Liveness = "alive" | "dead" | "indeterminate";

export const pidFile = (folder: string, session: string): string => join(folder, `${session}.pid`);

/** Only a pid file whose process is gone proves death. A missing one may just be on another machine. */
export async function probe({ host, folder }: Seat, session: string): Promise<Liveness> {
  if (basename(session) !== session) return "indeterminate";
  for (const place of host.ptyRoot ? [folder, host.ptyRoot] : [folder]) {
    const text = await host.fs.readFile(pidFile(place, session), "utf8").catch(() => "");
    const pid = /^\d+$/.test(text.trim()) ? Number(text) : 0;
    if (pid > 0 && pid < 2 ** 31) return (await host.mayBeAlive(pid)) ? "alive" : "dead";
  }
  return "indeterminate";
}
