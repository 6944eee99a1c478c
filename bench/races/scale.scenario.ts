/** A correct scenario of any size, for `scale.bench.ts`. Its last run writes down what the search has cost. */
import { writeFileSync } from "node:fs";
import { always, observations, scenario } from "inquest";
import { inTurn, Store } from "./race.js";

const DEFAULT = '{ "steps": 100, "actors": 4 }';
const size = JSON.parse(process.env["SCALE"] ?? DEFAULT) as {
  steps: number;
  actors: number;
  runs?: number;
  usage: string;
};
/** An actor's start is a step, and each call is two. */
const calls = Math.round((size.steps / size.actors - 1) / 2);
let made = 0;
let before: NodeJS.CpuUsage | undefined;
let [megabytes, microseconds] = [0, 0];

export default scenario({
  name: "scale",
  timeout: 120_000,
  setup(world) {
    before = process.cpuUsage();
    return world.control("store", new Store());
  },
  actors: Object.fromEntries(
    Array.from({ length: size.actors }, (_, at) => [
      `actor${at}`,
      ({ system }: { system: unknown }) => inTurn(calls, (value) => (system as Store).set(`key ${at}`, value)),
    ]),
  ),
  inspect({ system, observe }) {
    observe("keys", (system as Store).data.size);
    if (++made % 1000 === 0) megabytes = Math.max(megabytes, process.memoryUsage.rss() / 1e6);
    const { user, system: kernel } = process.cpuUsage(before);
    microseconds += user + kernel;
    if (made === size.runs) writeFileSync(size.usage, JSON.stringify({ megabytes, microseconds }));
  },
  claims: { "every actor wrote": always(observations<number>("keys"), ({ value }) => value === size.actors) },
});
