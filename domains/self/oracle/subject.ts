/** The oracle from its source. `inquest`, which judges it, is the build, and no mutant touches that. */
export { firstWhere } from "../../../packages/algorithms/src/bisect.js";
export { runOf } from "../../../packages/evidence/src/events.js";
export { Gap } from "../../../packages/evidence/src/value/gap.js";
export { snapshot } from "../../../packages/evidence/src/value/snapshot.js";
export { worst } from "../../../packages/evidence/src/verdict.js";
export * from "../../../packages/oracle/src/claim.js";
export * from "../../../packages/oracle/src/completes.js";
export * from "../../../packages/oracle/src/conforms.js";
export * from "../../../packages/oracle/src/json-schema.js";
export * from "../../../packages/oracle/src/judge.js";
export * from "../../../packages/oracle/src/key.js";
export * from "../../../packages/oracle/src/ordering.js";
export * from "../../../packages/oracle/src/predicates.js";
export * from "../../../packages/oracle/src/selectors.js";
export * from "../../../packages/oracle/src/tally.js";
export * from "../../../packages/oracle/src/test-source.js";
