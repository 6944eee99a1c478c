import { BadInput, isBadInput } from "#evidence";
import { job, loadFile, type ScenarioRef, scenariosIn, type Workplace } from "#project";
import type { Scenario } from "#runner";
import { DEFINITION, isCatalogue } from "../catalogue.js";
import type { Listing } from "../plan.js";
// So that it is loaded before the hooks are in place.
import "./attempt-job.js";

/** Loads a catalogue, and says where each of its scenarios can be found again. */
export const catalogueJob = job(
  import.meta.url,
  "catalogueJob",
  async (workplace, file: string): Promise<Listing & { scenarios: ScenarioRef[] }> => {
    const exports = await loadFile(workplace, file);
    const found = [...new Set(Object.values(exports))].filter(isCatalogue);
    const chosen = isCatalogue(exports["default"]) ? exports["default"] : found.length === 1 ? found[0] : undefined;
    if (!chosen) throw new BadInput(`${file} must export one catalogue: export default catalogue({ … })`);
    const homes = await homesOf(workplace, file);
    const { scenarios, ...listing } = chosen[DEFINITION];
    return { ...listing, scenarios: scenarios.map((each) => ({ file: homes.get(each) ?? file, name: each.name })) };
  },
);

/** The file that exports each scenario. The one farthest from the catalogue wins, since the others only pass it on. */
async function homesOf(workplace: Workplace, catalogue: string): Promise<Map<Scenario, string>> {
  const homes = new Map<Scenario, string>();
  for (const file of workplace.loader.modulesOf(catalogue).filter((path) => /\.[cm]?[jt]sx?$/.test(path))) {
    try {
      for (const [, each] of scenariosIn(await loadFile(workplace, file), file).values()) homes.set(each, file);
    } catch (error) {
      // A file that cannot be loaded by itself, or has two scenarios of one name, is no home.
      if (!isBadInput(error)) throw error;
    }
  }
  return homes;
}
