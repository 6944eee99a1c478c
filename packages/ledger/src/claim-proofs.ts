/** Proofs that are a scenario's claims, and the mutants that each kills. */
import { basename, dirname } from "node:path";
import { isBadInput, type Result } from "#evidence";
import { type MutationResults, runCatalogue } from "#mutate";
import { COMPLETES } from "#oracle";
import { type Described, describeFile, findFiles, type Project, projectPath, runScenario } from "#project";
import { realFile, textIfThere } from "./files.js";
import { among, KNOWN_BUG, type Located, type ProofResult } from "./proof.js";

export interface ClaimOptions {
  out: string;
  seed: number;
  runs?: number | undefined;
  jobs?: number | undefined;
  strict?: boolean | undefined;
  /** The catalogues to run, in place of those that load a cited scenario. */
  catalogue?: string[] | undefined;
  onProgress?: ((text: string) => void) | undefined;
}

/** One claim of one scenario. A citation stands for each scenario in its file that has the claim. */
interface Target {
  scenario: Described;
  claim: string;
  predicate: string;
}

const CATALOGUE = /\.catalog(?:ue)?\.m?[jt]s$/i;
/** Claims that show coverage or health, and guard no behaviour that a mutant could break. */
const EXEMPT = new Set(["sometimes", COMPLETES]);

async function targetsOf(project: Project, { file, name }: Located): Promise<Target[] | ProofResult> {
  let scenarios: Described[];
  try {
    scenarios = await describeFile(project, projectPath(project.root, file));
  } catch (error) {
    if (!isBadInput(error)) throw error;
    return { status: "red", message: error.message };
  }
  const all = scenarios.flatMap((scenario) =>
    scenario.claims.map(([claim, predicate]) => ({ scenario, claim, predicate })),
  );
  const named = all.filter(({ scenario, claim }) =>
    [claim, `${scenario.name} > ${claim}`, `${scenario.name}::${claim}`].includes(name),
  );
  const sound = named.filter(({ scenario }) => scenario.expectFail === undefined);
  if (sound.length > 0) return sound;
  if (named.length > 0) return { status: "red", message: KNOWN_BUG };
  return { status: "missing", message: `no claim has this name: there are ${among(all.map(({ claim }) => claim))}` };
}

/** The project's catalogues that load a cited file. Only those beside one, or that name one, are opened. */
async function cataloguesFor(project: Project, cited: readonly Located[]): Promise<string[]> {
  const { root } = project;
  const files = new Set(cited.map(({ file }) => projectPath(root, file)));
  const isNear = (path: string): boolean => {
    const text = textIfThere(path);
    if (text === undefined) return false;
    return cited.some(
      ({ file }) => dirname(file).startsWith(dirname(path)) || text.includes(basename(file).replace(/\.\w+$/, "")),
    );
  };
  const chosen: string[] = [];
  const all = findFiles([root], { what: "file", matches: () => true }).filter((path) => CATALOGUE.test(path));
  for (const path of all.filter(isNear)) {
    try {
      const [first] = await describeFile(project, projectPath(root, path));
      if (first!.modules.some((module) => files.has(module))) chosen.push(path);
    } catch (error) {
      if (realFile(path)) throw error;
    }
  }
  return chosen;
}

/** A claim's PASS means little if the search ended early at another's failure, or if the run itself is in doubt. */
function resultIn({ receipt, path }: Result, name: string): ProofResult {
  const { claims } = receipt;
  const own = claims.find((claim) => claim.name === name)!;
  const unmet =
    [own, ...claims].find(({ verdict }) => verdict === "FAIL") ??
    [own, claims.find((claim) => claim.name === COMPLETES)!].find(({ verdict }) => verdict !== "PASS");
  if (!unmet) return { status: "green", receipt: path };
  const message = `in "${receipt.name}", "${unmet.name}" is ${unmet.verdict}: ${unmet.message}`;
  return { status: unmet.verdict === "FAIL" ? "red" : "inconclusive", message, receipt: path };
}

const keyOf = ({ file, name }: { file?: string; name: string }): string => JSON.stringify([file, name]);
const areExempt = (targets: Target[]): boolean => targets.every(({ predicate }) => EXEMPT.has(predicate));

/** The names of the mutants that were seen to fail one of these claims. */
function killsOf(targets: Target[], catalogueResults: MutationResults[]): string[] {
  const isCited = (failure: { file: string; scenario: string; claim: string }): boolean =>
    targets.some(
      ({ scenario, claim }) =>
        failure.claim === claim && keyOf(scenario) === keyOf({ file: failure.file, name: failure.scenario }),
    );
  const mutants = catalogueResults.flatMap((each) => each.mutants);
  return mutants.filter(({ failures }) => failures.some(isCited)).map(({ name }) => name);
}

export async function proveByClaims(
  project: Project,
  cited: readonly Located[],
  options: ClaimOptions,
): Promise<ProofResult[]> {
  const found: (Target[] | ProofResult)[] = [];
  for (const each of cited) found.push(await targetsOf(project, each));
  const loaded = cited.filter((_, at) => Array.isArray(found[at]));
  const catalogues = loaded.length === 0 ? [] : (options.catalogue ?? (await cataloguesFor(project, loaded)));
  const runCatalogues = async (everyClaim: true | "unless-named"): Promise<MutationResults[]> => {
    const all = [];
    for (const path of catalogues) all.push(await runCatalogue(project, path, { ...options, everyClaim }));
    return all;
  };
  let catalogueResults = await runCatalogues("unless-named");
  // No claim is said to kill nothing until every mutant has been searched for it.
  const lacksKill = (each: Target[] | ProofResult): boolean =>
    Array.isArray(each) && !areExempt(each) && killsOf(each, catalogueResults).length === 0;
  const hasKills = catalogueResults.some(({ mutants }) => mutants.some(({ status }) => status === "killed"));
  if (hasKills && found.some(lacksKill)) catalogueResults = await runCatalogues(true);

  const results = new Map(
    catalogueResults.flatMap(({ baselines }) => baselines).map((result) => [keyOf(result.receipt), result]),
  );
  for (const { scenario } of found.filter((each) => Array.isArray(each)).flat()) {
    if (!results.has(keyOf(scenario))) results.set(keyOf(scenario), await runScenario(project, scenario, options));
  }

  return found.map((targets) => {
    if (!Array.isArray(targets)) return targets;
    const proofResults = targets.map(({ scenario, claim }) => resultIn(results.get(keyOf(scenario))!, claim));
    const trouble =
      proofResults.find(({ status }) => status === "red") ?? proofResults.find(({ status }) => status !== "green");
    if (trouble) return trouble;
    const kills = killsOf(targets, catalogueResults);
    const killsNothing = options.strict && kills.length === 0 && !areExempt(targets);
    const message =
      catalogueResults.length === 0 ? "no catalogue loads its scenario, so it kills no mutant" : "it kills no mutant";
    return { ...proofResults[0]!, kills, ...(killsNothing && { status: "kills-nothing" as const, message }) };
  });
}
