/** Finding a project's scenarios: by their files, or by a receipt that names one. */
import { BadInput, type Mutation, type ReceiptHeader } from "#evidence";
import { findFiles, type Wanted } from "./find-files.js";
import type { Project } from "./project.js";
import { projectPath, trustedPath } from "./root.js";
import { type Described, describeJob } from "./scenario-jobs.js";
import { WorkerLost } from "./worker/worker.js";

export const SCENARIO_FILES: Wanted = {
  what: "*.scenario.ts file",
  matches: (name) => /\.scenario\.(?:[cm]?[jt]s|[jt]sx)$/i.test(name),
};

/** The scenarios of one project file, in the order of their definition. */
export async function describeFile(project: Project, file: string, mutation?: Mutation): Promise<Described[]> {
  try {
    return await project.worker().do(describeJob, { file, mutation });
  } catch (error) {
    throw error instanceof WorkerLost ? new BadInput(`${file}: ${error.message}`) : error;
  }
}

/**
 * The scenarios in files and folders. All are loaded before any runs, so that bad input is met at once. `name` keeps
 * the scenarios of that name, or if there are none, those whose names hold it.
 */
export async function findScenarios(project: Project, paths: readonly string[], name?: string): Promise<Described[]> {
  const all: Described[] = [];
  for (const path of findFiles(paths, SCENARIO_FILES))
    all.push(...(await describeFile(project, projectPath(project.root, path))));
  if (name === undefined) return all;
  const exact = all.filter((each) => each.name === name);
  const chosen = exact.length > 0 ? exact : all.filter((each) => each.name.toLowerCase().includes(name.toLowerCase()));
  if (chosen.length === 0) throw new BadInput(`no scenario is named "${name}": there are ${namesOf(all)}`);
  return chosen;
}

/** The scenario that the receipt at `path` names, under the receipt's mutation. `moved` is its file after a rename. */
export async function scenarioOf(
  project: Project,
  path: string,
  receipt: ReceiptHeader,
  moved?: string,
): Promise<Described> {
  const { root } = project;
  if (receipt.settings?.["test"] !== undefined)
    throw new BadInput(
      `${path}: it is the receipt of a test, which has no scenario: inquest replay runs that test again`,
    );
  if ((moved ?? receipt.file) === undefined)
    throw new BadInput(`${path}: it does not say which file exports its scenario: give that with --scenario`);
  const remedy = ": if the scenario has moved, give its file with --scenario";
  const file = moved === undefined ? trustedPath(root, receipt.file!, path, remedy) : projectPath(root, moved);
  if (receipt.mutation) trustedPath(root, receipt.mutation.file, path);
  const all = await describeFile(project, file, receipt.mutation);
  const found =
    all.find(({ name }) => name === receipt.name) ?? (moved !== undefined && all.length === 1 ? all[0] : undefined);
  if (!found) throw new BadInput(`${path}: ${file} has no scenario named "${receipt.name}": it has ${namesOf(all)}`);
  return found;
}

const namesOf = (scenarios: Described[]): string => scenarios.map(({ name }) => JSON.stringify(name)).join(", ");
