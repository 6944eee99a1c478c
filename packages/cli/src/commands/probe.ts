import { BadInput, EXIT, type Result } from "#evidence";
import { failureOf, grouped, type Played, type Probed, probeService } from "#probe";
import { type Described, randomSeed, runScenario, type SearchOptions, withProject } from "#project";
import { type Addendum, oneLine } from "#report";
import { wholeNumber } from "../arguments.js";
import { type OutputOptions, presentWork, withOutputOptions } from "../output.js";
import type { DefineCommand } from "../program.js";
import { type QueueOptions, spread, withQueueOptions } from "../queue.js";
import { onceOrWatching, withSearchOptions } from "../search.js";

interface Options extends Omit<SearchOptions, "out">, OutputOptions, QueueOptions {
  store?: string[];
  replicas?: number;
  ignore?: string[];
  env?: string;
  ready?: string;
  allow?: string[];
  name?: string;
  watch?: true;
}

const EXAMPLE = "inquest probe requests.http --store DATABASE_URL=postgres -- node server.js";
const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

const define: DefineCommand = (command) =>
  withOutputOptions(
    withSearchOptions(
      withQueueOptions(command)
        .description("find a service's races from a file of its ordinary requests")
        .usage("<requests> --store NAME=KIND [options] -- <command...>")
        .argument("<requests>", "a .http file or a HAR")
        .argument("[command...]", "what starts the service, which must listen on PORT")
        .option(
          "--store <NAME=KIND>",
          "the variable that names a store, and postgres, mysql, mongodb, redis, files, or a URL or folder to copy",
          repeated,
        )
        .option("--replicas <n>", "processes that share the stores (default: 1)", wholeNumber(1))
        .option(
          "--ignore <TABLE[.COLUMN]>",
          "leave a table, file or key, or a field of it, out of the comparison",
          repeated,
        )
        .option("--env <name>", "the editor's environment whose variables the .http file uses")
        .option("--ready <path>", "a path that answers once the service is up")
        .option("--allow <host>", "another host that the service may reach", repeated)
        .addHelpText("after", `\nExample: ${EXAMPLE}`),
      {
        runs: "runs for each pair of requests (default: 50)",
        time: "a budget for each pair, such as 30s",
        name: "only the pairs of this name, or else those whose names hold it",
        shard: "only the i-th of n parts of each pair's search",
      },
    ),
  ).action((requests: string, words: string[], options: Options) =>
    onceOrWatching(options, () => probeOnce(requests, words, options)),
  );

function storesOf({ store = [] }: Options): Record<string, string> {
  if (store.length === 0) throw new BadInput(`say where the service keeps its data, as in: ${EXAMPLE}`);
  const stores: Record<string, string> = {};
  for (const each of store) {
    const [, name, kind] = /^([a-z_]\w*)=(.+)$/i.exec(each) ?? [];
    // It is not quoted, since it may be a URL with its password.
    if (!name)
      throw new BadInput("--store takes a variable and a kind, such as DATABASE_URL=postgres or DATA_DIR=files");
    if (Object.hasOwn(stores, name)) throw new BadInput(`--store names ${name} twice`);
    stores[name] = kind!;
  }
  return stores;
}

async function probeOnce(requests: string, command: string[], options: Options): Promise<"interrupted" | "done"> {
  if (command.length === 0) throw new BadInput(`say what starts the service, after --, as in: ${EXAMPLE}`);
  const { replicas, ready, allow, ignore, env: environment, name, out, seed = randomSeed() } = options;
  const service = { command, stores: storesOf(options), replicas, ready, allow };

  return withProject(async (project) => {
    let probed: Probed;
    await presentWork(
      options,
      async ({ onFailure }, line) => {
        const say = (text: string): void => {
          line.clear();
          console.error(oneLine(text));
        };
        const onFirstPass = (played: Played[], notes: string[]): void =>
          [...notes, ...firstPassLines(played)].forEach(say);
        const onFinding = (result: Result, earlier?: Result): void => {
          onFailure?.(result, earlier);
          if (!earlier) say(`  ${failureOf(result)!.message}`);
        };
        line.update("starting the service, and playing the requests once");
        probed = await spread(project, options, line, ({ ranges: lanes, onProgress }) => {
          const search = (scenario: Described, place: string): Promise<Result> =>
            runScenario(project, scenario, {
              ...options,
              seed,
              lanes,
              onFailure: onFinding,
              onProgress: (text) => onProgress(`pair ${place}, ${text}`),
            });
          return probeService(project, { requests, environment, service, ignore, name, out, onFirstPass, search });
        });
        return grouped(probed.results).flat();
      },
      () => addendumOf(probed),
    );
    if (project.interrupted) process.exitCode ||= EXIT.INCONCLUSIVE;
    return project.interrupted ? "interrupted" : "done";
  });
}

function firstPassLines(played: Played[]): string[] {
  const failed = played.filter(({ trouble }) => trouble !== undefined);
  const remembered = played.filter(({ isRemembered }) => isRemembered).map(({ name }) => name);
  return [
    `Played ${counted(played.length, "request")}; ${played.filter(({ writes }) => writes).length} changed the stores.`,
    ...failed.map(
      ({ source, name, status, trouble }) =>
        `${source}: ${name} ${status === null ? "was not sent" : `got ${status || "no answer"}`}: ${trouble}`,
    ),
    ...(remembered.length > 0
      ? [
          `The service keeps in memory what these do: ${remembered.join(", ")}. Their pairs need a restart for each run, and come last.`,
        ]
      : []),
  ];
}

/** The text shows one result for each cause, and only counts the passes. */
function addendumOf({ results, leftOut, unsearched, masked, file }: Probed): Addendum {
  const groups = grouped(results);
  const shown = new Set<unknown>(groups.flatMap(([first]) => (first!.receipt.verdict === "PASS" ? [] : [first])));
  const oneCause = groups.filter(({ length }) => length > 1).map((group) => group.map(({ receipt }) => receipt.name));
  const notes = results.flatMap((result) => (shown.has(result) ? [] : result.receipt.notes));
  const lines = [
    ...(unsearched > 0 ? [`INCONCLUSIVE: interrupted with ${counted(unsearched, "pair")} still to search.`] : []),
    ...[...new Set(notes)].map((note) => `Note: ${note}`),
    ...oneCause.map(([first, ...others]) => `The cause of "${first}" also fails: ${others.join("; ")}`),
    `Left out: ${counted(leftOut.apart, "pair")} that cannot conflict, and ${leftOut.dependent} in which one request needs the other's response.`,
    ...(masked.length > 0 ? [`Masked: ${masked.join(", ")}.`] : []),
    `Scenarios: ${file}`,
  ];
  const isOpen = unsearched > 0 && !results.some(failureOf);
  const json = { leftOut, unsearched, oneCause, ...(isOpen && { verdict: "INCONCLUSIVE" }) };
  return { lines: lines.map(oneLine), json, hides: (result) => !shown.has(result) };
}

export default define;
