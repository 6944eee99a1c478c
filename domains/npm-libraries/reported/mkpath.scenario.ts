// https://github.com/jonvuri/mkpath/pull/2: two calls both find a parent missing, and the second mkdir fails.
import { promisify } from "node:util";
import { always, observations, scenario } from "inquest";
import { scratch } from "inquest/files";
import { aroundFix, outcomeOf } from "./around-fix.js";

type Mkpath = { default(path: string, done: (error: Error | null) => void): void };

const BOTH = "both folders are made";

export default await aroundFix<Mkpath>("mkpath", BOTH, ({ default: mkpath }, common) => {
  const make = (path: string): Promise<string> => outcomeOf(promisify(mkpath)(path));
  return scenario({
    ...common,
    setup: (world) => scratch(world, "disk"),
    actors: {
      styles: async ({ system, observe }) => observe("outcome", await make(`${system}/build/css`)),
      scripts: async ({ system, observe }) => observe("outcome", await make(`${system}/build/js`)),
    },
    claims: { [BOTH]: always(observations<string>("outcome"), ({ value }) => value === "ok") },
  });
});
