/** The delivery watcher, on the kernel's own notifications. */
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { actions, always, leadsTo, observations, scenario } from "inquest";
import { scratch } from "inquest/files";
import { launch, MINUTE } from "../simulation/machine.js";
import { localHost } from "../src/local-host.js";
import { pause } from "../src/pause.js";
import { readSeat } from "../src/record/read.js";
import { publish } from "../src/record/write.js";
import { watchSeat } from "../src/watch.js";

const wakeups = observations<string>("wakeup");
const deliveries = actions<string>("deliver");
const DELIVERED = ["inbox/first.md", "status", "inbox/last.md"];

export default scenario({
  name: "scoped wakeups",
  time: "real",
  timeout: MINUTE,

  async setup(world) {
    const folder = scratch(world, "seat");
    await mkdir(join(folder, "inbox"));
    await writeFile(join(folder, "inbox/old.md"), "read, and never changed");
    const woken = new Set<string>();
    const over = new AbortController();
    const wake = (path: string): void => {
      woken.add(path);
      world.observe("wakeup", path);
    };
    const watching = watchSeat(folder, { wake, ready: () => undefined, signal: over.signal });
    world.defer(() => (over.abort(), watching));
    return { seat: { host: localHost(), folder }, woken };
  },

  actors: {
    async agent({ system: { seat, woken }, act }) {
      const owner = await launch(seat, "launch");
      for (const [index, path] of DELIVERED.entries()) {
        await publish(seat, owner, { state: index % 2 === 0 ? "active" : "idle" });
        await writeFile(join(seat.folder, "launch.pid"), `${process.pid}\n`);
        await readSeat(seat);
        await readdir(join(seat.folder, "inbox"));
        await readFile(join(seat.folder, "inbox/old.md"));
        await act("deliver", path, () => writeFile(join(seat.folder, path), "busy\n"));
        // Notifications come in order. Once this one is here, any for the writes and reads above would be too.
        for (const end = Date.now() + 10_000; !woken.has(path) && Date.now() < end;) await pause(2);
      }
    },
  },

  claims: {
    "only the inbox and the status file wake the watcher": always(wakeups, ({ value }) => DELIVERED.includes(value)),
    "each delivery wakes the watcher": leadsTo(deliveries, wakeups, {
      key: [({ input }) => input, ({ value }) => value],
    }),
  },
});
