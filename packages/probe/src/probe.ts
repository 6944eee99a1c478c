/** `probe`: the first pass, the choice of pairs, the scenario file, and the search of each pair. */
import { rmSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { BadInput, type Observation, checkFolder, type Result } from "#evidence";
import { type Described, findScenarios, type Project, projectPath, WorkerLost } from "#project";
import type { Comparison } from "./compare/outcome.js";
import { firstPassJob } from "./first-pass-job.js";
import { flawOf, type Played } from "./play/first-pass.js";
import { choosePairs } from "./play/pairs.js";
import { readRequests } from "./requests/read.js";
import { scenarioPath, withheld, writeScenarioFile } from "./scenario-file.js";
import { FIRST_PASS, type ProbeOptions } from "./scenarios.js";

export interface Probing extends Omit<ProbeOptions, "requests" | "pairs" | "firstPass"> {
  requests: string;
  /** The folder for receipts. */
  out: string;
  /** Only the pairs of this name, or else those whose names hold it. */
  name?: string | undefined;
  /** Searches a scenario, and keeps its receipt. */
  search(scenario: Described, place: string): Promise<Result>;
  /** Hears what there is to say before the first search. */
  onFirstPass(played: Played[], notes: string[]): void;
}

export interface Probed {
  results: Result[];
  /** The scenario file. */
  file: string;
  /** How many pairs were not searched, by the reason. */
  leftOut: { apart: number; dependent: number };
  /** How many an interruption kept from being searched. */
  unsearched: number;
  /** What was not compared in some pair. */
  masked: string[];
}

export async function probeService(project: Project, probing: Probing): Promise<Probed> {
  const { requests: path, environment, service, ignore } = probing;
  const { requests, notes } = readRequests(path, { environment });
  checkFolder(probing.out);
  const file = scenarioPath(resolve("."), path);
  // The workers, which start after this, pass them to the scenario file.
  for (const [name, value] of withheld(service)) process.env[name] = value;

  const options = { requests: resolve(path), environment, service, ignore, pairs: [] };
  const played = await project
    .worker()
    .do(firstPassJob, { file: join(projectPath(project.root, "."), basename(file)), options })
    .catch((error: unknown) =>
      Promise.reject(error instanceof WorkerLost ? new BadInput(`the first pass: ${error.message}`) : error),
    );
  const { pairs, ...leftOut } = choosePairs(requests, played);
  const firstPass = flawOf(played) !== undefined;
  probing.onFirstPass(played, notes);
  const names = pairs.map(([first, second]) => [requests[first]!.name, requests[second]!.name] as const);
  writeScenarioFile(file, { ...options, pairs: names, firstPass });

  const all = await findScenarios(project, [file]);
  const chosen = probing.name === undefined ? all : await findScenarios(project, [file], probing.name);
  // A file whose log-in is wrong proves nothing, whichever pairs are asked for.
  const scenarios = all.filter(({ name }) => name === FIRST_PASS || chosen.some((each) => each.name === name));
  const results: Result[] = [];
  const masked = new Set<string>();
  let unsearched = scenarios.length;
  for (const [at, scenario] of scenarios.entries()) {
    if (project.interrupted) break;
    unsearched--;
    const result = await probing.search(scenario, `${at + 1} of ${scenarios.length}`);
    const comparison = comparisonIn(result);
    if (comparison?.doubt?.reason === "left-out" && result.receipt.verdict !== "FAIL") {
      leftOut.dependent++;
      rmSync(result.path, { force: true });
      continue;
    }
    for (const each of comparison?.masked ?? []) masked.add(each);
    results.push({ ...result, extra: { masked: comparison?.masked ?? [] } });
  }
  return { results, file: relative(".", file), leftOut, unsearched, masked: [...masked].sort() };
}

function comparisonIn({ receipt }: Result): Comparison | undefined {
  const events = receipt.runs[0]?.events ?? [];
  return events.find(
    (event): event is Observation<Comparison> => event.kind === "observation" && event.name === "comparison",
  )?.value;
}
