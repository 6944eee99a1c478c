export { checkSuite } from "./check.js";
export type { Colouring } from "./claim-test.js";
export { planSuite, type SuiteOptions, writeSuite } from "./suite.js";
