export { type Catalogue, catalogue, type CatalogueDefinition, type Equivalent, type Mutant } from "./catalogue.js";
export { judgeMutant } from "./judge-mutant.js";
export { planMutants } from "./plan.js";
export { type MutationPresentation, presentMutation } from "./report/present.js";
export { exitCodeFor, type MutantResult, type MutationResults, scoreOf, type Status } from "./results.js";
export { type MutateOptions, runCatalogue, type Workload } from "./run-catalogue.js";
export type { OperatorName } from "./syntax/operators.js";
export type { Failure, MutantLane, MutantOutcome, MutantTask } from "./task.js";
export { catalogueJob } from "./worker/catalogue-job.js";
