export { checkSuite } from "./check.js";
export type { Colouring } from "./claim-test.js";
export { RUNNER_NAMES } from "./runners.js";
export { planSuite, type SuiteOptions, writeSuite } from "./suite.js";
