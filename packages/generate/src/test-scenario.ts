import { dirname, relative, resolve } from "node:path";
import { describe, test, vi } from "vitest";
import { BadInput, relocate, writeReceipt } from "#evidence";
import { searchInProcess, seedFrom } from "#explore";
import { COMPLETES } from "#oracle";
import { findRoot, headerOf, workerNumberInRunner } from "#project";
import { installGlobals, isScenario, type Scenario, STRATEGY_NAMES, type StrategyName } from "#runner";
import { type Colouring, colour, type Verdicts } from "./claim-test.js";

export interface TestScenarioOptions extends Colouring {
  /** By default `INQUEST_SEED`, and else random. */
  seed?: number;
  runs?: number;
  strategy?: StrategyName;
  shrink?: boolean;
  /** The folder for the receipt of a search that does not pass: by default `receipts/runs`. */
  out?: string;
}

// Before the modules that a test file imports next can take their own references to the timers.
installGlobals();

let importing: object | undefined;

function importFresh(specifier: string, from: string, run: object): Promise<unknown> {
  if (importing !== run) vi.resetModules();
  importing = run;
  return vi.importActual(specifier.startsWith(".") ? resolve(dirname(from), specifier) : specifier);
}

/** Declares a whole search as vitest tests, one for each claim. It runs in vitest's own process, so mocks apply. */
export function testScenario(scenario: Scenario, options: TestScenarioOptions = {}): void {
  if (!isScenario(scenario)) throw new BadInput("testScenario() needs a scenario: make it with scenario({ … })");
  const { name, expectFail } = scenario;
  const { runs = scenario.runs, strategy = "mix", shrink } = options;
  if (!Number.isSafeInteger(runs) || runs < 1) throw new BadInput("runs must be a whole number of 1 or more");
  if (!STRATEGY_NAMES.includes(strategy)) throw new BadInput(`strategy must be one of ${STRATEGY_NAMES.join(", ")}`);
  const seed = seedFrom(options.seed);
  let searched: Promise<{ verdicts: Verdicts; footer: string[] }> | undefined;

  async function searchOnce(): NonNullable<typeof searched> {
    const root = findRoot(process.cwd());
    const worker = await workerNumberInRunner(root);
    const found = await searchInProcess(
      scenario,
      { seed, strategy, from: 0, to: runs },
      { root, worker, importFresh, shrink, checkRepeats: true },
    );
    const footer = [`Seed ${seed}: set INQUEST_SEED to repeat this search.`];
    if (found.verdict !== "PASS") {
      const header = headerOf(root, { name, expectFail, modules: [] }, seed, []);
      const portable = found.runs.map((run) => relocate(run, root));
      const content = { ...header, ...found, runs: portable };
      footer.push(
        `Receipt: ${relative(".", writeReceipt(options.out ?? resolve(root, "receipts/runs"), content).path)}`,
      );
    }
    return { verdicts: { ...found, expectFail }, footer };
  }

  // Each run has a timeout of its own.
  describe(name, { timeout: 0 }, () => {
    for (const claim of Object.keys(scenario.claims)) {
      test(claim, async (context) => {
        const { verdicts, footer } = await (searched ??= searchOnce());
        await colour(context, verdicts, claim, options, footer);
        // A green test prints nothing else.
        if (claim === COMPLETES) for (const note of verdicts.notes) await context.annotate?.(note, "warning");
      });
    }
  });
}
