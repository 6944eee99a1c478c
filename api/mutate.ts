/** Mutation catalogues. */
export type { Catalogue, CatalogueDefinition, Equivalent, Mutant, OperatorName } from "#mutate";
// Each worker loads this, and none of them needs the rest of the package.
export { catalogue } from "../packages/mutate/src/catalogue.js";
