// A long live run's memory, beside a script that keeps the same history in an array. Flags: --events 50000,200000.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

const { values: flags } = parseArgs({ options: { events: { type: "string", default: "50000,200000" } } });
const ROOT = resolve(import.meta.dirname, "..");

/** Loaded into every process. `held` is the heap that survives a collection. */
const PROBE = `
  const note = (name, value) => require("fs").appendFileSync("figures", name + " " + value + "\\n");
  globalThis.noteHeld = (name) => (gc(), note(name, process.memoryUsage().heapUsed / 1e6));
  if (require("worker_threads").isMainThread) process.on("exit", () => {
    note(process.argv[1].includes("worker") ? "worker" : "command", process.resourceUsage().maxRSS / 1e3);
  });`;

const SCENARIO = `
  import { actions, always, clients, scenario } from "inquest";
  export default scenario({
    name: "long",
    time: "real",
    timeout: 3_600_000,
    setup: () => noteHeld("before"),
    actors: {
      client: clients({ count: 10, turns: process.env.EVENTS / 10 }, ({ act, turn }) =>
        act("put", { key: "key-" + (turn % 100), value: turn }, async () => turn)),
    },
    inspect: () => noteHeld("after"),
    claims: { echoes: always(actions("put"), ({ input, output }) => output === input.value) },
  });`;

const PEER = `
  const history = [];
  noteHeld("before");
  for (let id = 0; id < process.env.EVENTS; id++) {
    const input = { key: "key-" + (id % 100), value: id };
    const [time, endTime] = [performance.now(), performance.now()];
    history.push({ id, name: "put", actor: "client", input, outcome: "ok", output: id, time, endTime });
  }
  noteHeld("after");
  if (!history.every(({ input, output }) => output === input.value)) process.exit(1);`;

const folder = mkdtempSync(join(tmpdir(), "inquest-bench-"));

function measure(events: string, ...args: string[]): Record<"grown" | "worker" | "command", number> {
  writeFileSync(join(folder, "figures"), "");
  const options = { cwd: folder, env: { ...process.env, EVENTS: events } };
  execFileSync(process.execPath, ["--expose-gc", "--require", "./probe.cjs", ...args], options);
  const lines = readFileSync(join(folder, "figures"), "utf8").trim().split("\n");
  const { before, after, worker, command } = Object.fromEntries(lines.map((line) => line.split(" ")));
  return { grown: after - before, worker: Number(worker), command: Number(command) };
}

try {
  const sources = {
    "package.json": '{ "type": "module" }',
    "probe.cjs": PROBE,
    "long.scenario.js": SCENARIO,
    "peer.js": PEER,
  };
  for (const [name, text] of Object.entries(sources)) writeFileSync(join(folder, name), text);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/inquest"));

  console.table(
    flags.events.split(",").map((events) => {
      const ours = measure(events, join(ROOT, "dist/packages/cli/src/main.js"), "run", "long.scenario.js");
      const peer = measure(events, "peer.js");
      return {
        events: Number(events),
        "growth while running, MB": +ours.grown.toFixed(1),
        "the array's": +peer.grown.toFixed(1),
        ratio: +(ours.grown / peer.grown).toFixed(3),
        "peak of the worker": Math.round(ours.worker),
        "of the command": Math.round(ours.command),
        "of the array": Math.round(peer.command),
        "peak ratio": +(Math.max(ours.worker, ours.command) / peer.command).toFixed(1),
      };
    }),
  );
} finally {
  rmSync(folder, { recursive: true, force: true });
}
