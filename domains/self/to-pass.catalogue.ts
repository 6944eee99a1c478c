/** The worst mutants: at each place where the oracle makes a FAIL or an INCONCLUSIVE, one that makes it a PASS. */
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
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

/** `$&` stands for the text that was found. */
const within =
  (file: string) =>
  (name: string, find: string, replace: string): Mutant => ({
    name: `${basename(file, ".ts")} ${name}`,
    file: FOLDER + file,
    find,
    replace: replace.replace("$&", () => find),
  });
const inChecker = within("linearizable/linearizable.ts");
const inLooks = within("looks.ts");
const inOrdering = within("ordering.ts");
const inPredicates = within("predicates.ts");
const inSchemas = within("json-schema.ts");
const inSnapshot = within("../../evidence/src/value/snapshot.ts");
const inTally = within("tally.ts");

export default catalogue({
  scenarios: [...ORACLE_SCENARIOS, verdicts, memory],
  mutants: [
    ...ORACLE_FILES.flatMap(mutantsOf).map((mutant) =>
      mutant.find.startsWith(LAST_CHECK) ? { ...mutant, equivalent: BACKSTOP } : mutant,
    ),
    inChecker("overlooks a failure", "if (failed) return failureOf(failed);", ""),
    inChecker("trusts a run that was cut short", "unfinished ?? cutShort(run)", "unfinished"),
    inChecker("overlooks an action that it could not read", "if (reading.doubt) return reading.doubt;", ""),
    inChecker("lets a process's calls change places", "addTies(actions, predecessors);", ""),
    inChecker("passes with no success", 'outcome === "ok"))', 'outcome !== "refused"))'),
    inChecker("lets a refused action take effect", 'if (outcome === "refused") continue;', ""),
    inChecker(
      "lets an inferred refusal take effect at any time",
      '{ ...action, outcome: "error" }',
      '{ ...action, outcome: "unknown" }',
    ),
    inChecker("doubts every refusal", "action.inferred ?", 'action.outcome === "refused" ?'),
    inLooks("trusts the first look", "before.verdict === after.verdict", 'before.verdict === "PASS"'),
    inLooks("trusts the second look", "const after = second![at]!;", '$& if (after.verdict === "PASS") return after;'),
    inOrdering("orders two processes' calls by their lines", "later.actor === earlier.actor && ", ""),
    inOrdering("orders a browser's requests by their lines", ' && later.via !== "http"', ""),
    inOrdering("orders a process's calls either way", "later.id > earlier.id", "later.id !== earlier.id"),
    inPredicates("overlooks the fields of a test", ", reading.fieldsRead(test, selected)", ""),
    inPredicates("overlooks the fields of a rule", "[{ id: selected[0]!.id, copy }]", "[]"),
    within("missing-fields.ts")("finds each field somewhere", "hasField(event, keys))", "true)"),
    within("test-source.ts")("takes any mention for a question", "testedBy(node).some(isField)", "isField(node)"),
    inTally("overlooks a missing field", " ?? fields.find(({ found }) => !found)?.missed", ""),
    inTally("takes one field for another", "field.path === path", "true"),
    inTally("loses a later part's fields", "addField(standing, path, found, missed);", ";"),
    inTally(
      "drops a failure that is known",
      "standing.failure ??= { judgement, run };",
      "if (standing.name !== tally.expectFail) $&",
    ),
    inTally("overlooks a twin's doubt", "addDoubt(standing, witness);\n    if (witness", ";\n    if (witness"),
    inSchemas("takes a Map for an object", "copy[JSON_ONLY] = true", ""),
    inSchemas("takes NaN to be within any bound", "copy[FINITE_ONLY] = true", ""),
    inSchemas("ignores a misspelt keyword", "strictTypes: false,", "strictSchema: false, $&"),
    inSchemas("drops any format beside a pattern", " && !knowsFormat(format)", ""),
    inSchemas("drops an exclusive bound", "copy[exclusive] = copy[bound]", "delete copy[exclusive]"),
    inSnapshot("leaves out private fields", "inheritedBy(value);", "{ ...inheritedBy(value), hidden: [] };"),
    inSnapshot("leaves out a private field beside others", "for (const key of hidden)", "for (const key of [])"),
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
