/** Mutation catalogues. */
export type { Catalogue, CatalogueDefinition, Equivalent, Mutant, OperatorName } from "#mutate";
export { catalogue } from "#mutate";
