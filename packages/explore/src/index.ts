export { searchInProcess } from "./in-process.js";
export { jestProgram } from "./launch.js";
export { type LeftOut, leftOutLines } from "./left-out.js";
export { replayTest } from "./replay.js";
export { seedFrom } from "./seed.js";
export { exploreSuite, type SuiteSearchOptions } from "./suite.js";
export { isTestReceipt } from "./test-receipt.js";
