/** The worst mutants: at each place where the oracle makes a FAIL or an INCONCLUSIVE, one that makes it a PASS. */
import { readdirSync, readFileSync } from "node:fs";
import { catalogue, type Mutant } from "inquest/mutate";
import { memory, verdicts } from "./linearizable/linearizable.scenario.js";
import { ORACLE_SCENARIOS } from "./oracle/all.js";

const FOLDER = "../../packages/oracle/src/";
const MAKER = /(?<![.\w])(fail|doubt|noEvidence)\(/g;

const ORACLE_FILES = (readdirSync(new URL(FOLDER, import.meta.url), { recursive: true }) as string[])
  .filter((file) => file.endsWith(".ts") && !/\.test\.ts$|fixtures/.test(file))
  .sort();

function mutantsOf(file: string): Mutant[] {
  const text = readFileSync(new URL(FOLDER + file, import.meta.url), "utf8");
  return [...text.matchAll(MAKER)].map(({ 0: call, 1: maker, index }) => {
    // As much of what follows as it takes to name this one place.
    let find = call;
    while (text.indexOf(find) !== text.lastIndexOf(find) && index + find.length < text.length)
      find += text[index + find.length];
    const lines = text.slice(0, index).split("\n");
    return {
      name: `${file}:${lines.length}:${lines.at(-1)!.length + 1} ${maker}() gives PASS`,
      file: FOLDER + file,
      find,
      replace: `((...given) => ({ ...${maker}(...given), verdict: "PASS" }))(${find.slice(call.length)}`,
    };
  });
}

const LAST_CHECK = 'doubt("bad-witness", `the o';
const BACKSTOP = "this checks the search's own answer, so it runs only if the search is wrong too";

const inChecker = (name: string, find: string, replace: string): Mutant => ({
  name: `linearizable ${name}`,
  file: `${FOLDER}linearizable/linearizable.ts`,
  find,
  replace,
});

export default catalogue({
  scenarios: [...ORACLE_SCENARIOS, verdicts, memory],
  mutants: [
    ...ORACLE_FILES.flatMap(mutantsOf).map((mutant) =>
      mutant.find.startsWith(LAST_CHECK) ? { ...mutant, equivalent: BACKSTOP } : mutant,
    ),
    inChecker("overlooks a failure", "if (failed) return failureOf(failed);", ""),
    inChecker("trusts a run that was cut short", "unfinished ?? cutShort(run)", "unfinished"),
    inChecker("overlooks an action that it could not read", "if (reading.doubt) return reading.doubt;", ""),
    inChecker("passes with no success", 'outcome === "ok"))', 'outcome !== "refused"))'),
    inChecker("lets a refused action take effect", 'if (outcome === "refused") continue;', ""),
    {
      name: "no verdicts at all are a PASS",
      file: "../../packages/evidence/src/verdict.ts",
      find: 'seen.size === 1 && seen.has("PASS")',
      replace: '!seen.has("INCONCLUSIVE")',
    },
    {
      name: "one PASS outranks doubt",
      file: "../../packages/evidence/src/verdict.ts",
      find: 'seen.size === 1 && seen.has("PASS")',
      replace: 'seen.has("PASS")',
    },
  ],
});
