/** What a suite that was generated for `node:test` or jest calls. */
export { type ReceiptTestOptions, type ReceiptTests, receiptTests } from "../packages/generate/src/replayed.js";
