/** Scenarios and receipts as vitest tests. These files load vitest, which the command itself must not. */
export { type ReceiptTestOptions, type ReceiptTests, receiptTests } from "../packages/generate/src/replayed.js";
export { type TestScenarioOptions, testScenario } from "../packages/generate/src/test-scenario.js";
