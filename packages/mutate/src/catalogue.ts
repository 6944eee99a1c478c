import { BadInput } from "#evidence";
import { isScenario, type Scenario } from "#runner";
import { OPERATOR_NAMES, type OperatorName } from "./syntax/operators.js";

/** A fault, written by hand. */
export interface Mutant {
  name: string;
  /** From the catalogue's own file. */
  file: string;
  /** Text that stands in exactly one place in the file. */
  find: string;
  replace: string;
  /** The claim that must fail. Without it, any will do. */
  killedBy?: string;
  /** Why no claim could tell this mutant from the original. */
  equivalent?: string;
}

/** Says of derived mutants that no claim could tell them from the original. */
export interface Equivalent {
  /** From the catalogue's own file. */
  file: string;
  /** Text that stands in exactly one place. The mark covers the mutants that change some or all of it. */
  find: string;
  /** Only those of this operator. */
  operator?: OperatorName;
  /** Only those that put this text in. */
  replace?: string;
  reason: string;
}

export interface CatalogueDefinition {
  scenarios: readonly Scenario[];
  mutants?: readonly Mutant[];
  /** Files, or folders of them, from which to derive mutants. From the catalogue's own file. */
  generate?: readonly string[];
  /** The operators to derive with: by default all. */
  operators?: readonly OperatorName[];
  equivalent?: readonly Equivalent[];
}

/** It is also a list of its scenarios, so a receipt can name one that is defined in the catalogue's file alone. */
export type Catalogue = readonly Scenario[] & { readonly [DEFINITION]: Required<CatalogueDefinition> };

export const DEFINITION: unique symbol = Symbol.for("inquest.catalogue");

export const isCatalogue = (value: unknown): value is Catalogue => Array.isArray(value) && DEFINITION in value;

function need(holds: boolean, what: string): asserts holds {
  if (!holds) throw new BadInput(what);
}

/** Defines a mutation catalogue. Export it by default, and run it with `inquest mutate`. */
export function catalogue(definition: CatalogueDefinition): Catalogue {
  checkFields("a catalogue", definition, ["scenarios", "mutants", "generate", "operators", "equivalent"]);
  const { scenarios: given, mutants = [], generate = [], operators = OPERATOR_NAMES, equivalent = [] } = definition;
  for (const [key, list] of Object.entries({ scenarios: given, mutants, generate, operators, equivalent }))
    need(Array.isArray(list), `a catalogue's ${key} must be a list`);

  const scenarios = [...new Set(given.flat())];
  need(scenarios.length > 0, "a catalogue needs at least one scenario");
  scenarios.forEach((each, at) => need(isScenario(each), `scenarios[${at}] was not made by scenario()`));
  need(mutants.length + generate.length > 0, "a catalogue needs mutants, or files to generate them from");
  generate.forEach((path, at) => need(isWords(path), `generate[${at}] must be a path`));
  for (const name of operators) checkOperator(name);

  const names = new Set<string>();
  mutants.forEach((mutant, at) => {
    const owner = isWords(mutant?.name) ? `mutant "${mutant.name}"` : `mutants[${at}]`;
    checkTexts(owner, mutant, ["name", "file", "find", "replace"], ["killedBy", "equivalent"]);
    need(mutant.find !== mutant.replace, `${owner}: find and replace are the same`);
    need(!(mutant.killedBy && mutant.equivalent), `${owner} cannot be both equivalent and killed by a claim`);
    need(names.size < names.add(mutant.name).size, `two mutants are named "${mutant.name}"`);
  });
  equivalent.forEach((mark, at) => {
    checkTexts(`equivalent[${at}]`, mark, ["file", "find", "reason"], ["operator", "replace"]);
    if (mark.operator !== undefined) checkOperator(mark.operator);
  });
  return Object.assign([...scenarios], { [DEFINITION]: { scenarios, mutants, generate, operators, equivalent } });
}

const isWords = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";

const checkOperator = (name: OperatorName): void =>
  need(OPERATOR_NAMES.includes(name), `there is no operator "${name}": there are ${OPERATOR_NAMES.join(", ")}`);

function checkFields(owner: string, value: object, fields: string[]): void {
  need(typeof value === "object" && value !== null, `${owner} must be an object: { ${fields.join(", ")} }`);
  for (const key of Object.keys(value))
    need(fields.includes(key), `${owner}: "${key}" is not one of ${fields.join(", ")}`);
}

function checkTexts(owner: string, value: object, required: string[], optional: string[]): void {
  checkFields(owner, value, [...required, ...optional]);
  for (const key of [...required, ...optional]) {
    const field: unknown = Reflect.get(value, key);
    if (field === undefined && optional.includes(key)) continue;
    if (key === "replace") need(typeof field === "string", `${owner}: replace must be text; "" deletes`);
    else need(isWords(field), `${owner}: ${key} must be text that is not empty`);
  }
}
