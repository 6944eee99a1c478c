/** What finding a failure's cause costs, beside shrinking that failure, for each race in `bench/races`. */
import { join } from "node:path";
import { failureOf } from "#oracle";
import { onEventLoopEmpty, refine, search, Session } from "#runner";
import { races } from "./races/all.js";
import { scenarioOf } from "./races/races.scenario.js";
import { median } from "./statistics.js";

const SEEDS = [1, 2, 3];

const session = new Session({
  root: join(import.meta.dirname, ".."),
  worker: 0,
  importFresh: (url) => import(url),
  onIdle: onEventLoopEmpty,
});
let made = 0;
const trial = session.trial.bind(session);
session.trial = (...given) => (made++, trial(...given));

/** Runs made and milliseconds of CPU used, so far. */
function spent(): [runs: number, cpu: number] {
  const { user, system } = process.cpuUsage();
  return [made, (user + system) / 1000];
}

const totals = { shrinking: 0, cause: 0 };
console.log(
  "| race | two tasks | one task | a fault alone | none | runs to shrink | runs to the cause |\n|---|---|---|---|---|---|---|",
);
for (const race of races) {
  const scenario = scenarioOf(race, false);
  const kinds = [0, 0, 0, 0];
  const [shrinking, explaining]: [number[], number[]] = [[], []];
  for (const seed of SEEDS) {
    const failure = failureOf((await search(session, scenario, { seed, strategy: "mix", from: 0, to: 5000 })).tally)!;
    const start = spent();
    let shrunk = start;
    // A refinement is filled in as it goes, which shows when shrinking has ended.
    const watched = new Proxy(
      { notes: [] },
      { set: (...given) => (given[1] === "shrunk" && (shrunk = spent()), Reflect.set(...given)) },
    );
    const { explanation } = await refine(session, scenario, failure, true, watched);
    const end = spent();
    shrinking.push(shrunk[0] - start[0]);
    explaining.push(end[0] - shrunk[0]);
    totals.shrinking += shrunk[1] - start[1];
    totals.cause += end[1] - shrunk[1];
    const actors = new Set(explanation?.race?.map((id) => explanation.failing.events[id]!.actor));
    kinds[explanation ? 2 - actors.size : 3]!++;
  }
  console.log(`| ${[race.name, ...kinds, median(shrinking), median(explaining)].join(" | ")} |`);
}
await session.close();
const { shrinking, cause } = totals;
console.log(
  `\nCPU: shrinking ${shrinking.toFixed(0)} ms, causes ${cause.toFixed(0)} ms: ${(cause / shrinking).toFixed(2)} times`,
);
