/** Read, judge and render from code. */
export type { ClaimResult, Receipt, Result, Run, Verdict } from "#evidence";
export { BadInput, exitCodeOf, onFile, readReceipt, sha256 } from "#evidence";
export { type History, readHistory, type ReadOptions, rolloutRun } from "#formats";
export { type Conclusion, judgeRuns } from "#oracle";
export { judgeFiles as judge, type JudgeFilesOptions as JudgeOptions } from "#project";
export { present, renderHtml, renderJson, renderJunit, renderText } from "#report";
export { type OutputOptions, withOutputOptions } from "../packages/cli/src/output.js";
export { programNamed, runProgram } from "../packages/cli/src/program.js";
