// Adds up vitest's JSON reports. A step that failed counts as a failure too, unless failed tests account for it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const read = (file) => readFileSync(join(process.argv[2], file), "utf8");
const reports = readdirSync(process.argv[2])
  .filter((file) => file.endsWith(".json"))
  .map((file) => JSON.parse(read(file)));
const total = (field) => reports.reduce((sum, report) => sum + report[field], 0);
const steps = read("failed-steps").split("\n").filter(Boolean);
const failed = total("numFailedTests") + steps.length - reports.filter((report) => report.numFailedTests > 0).length;

for (const step of steps) console.log(`failed: ${step}`);
if (total("numPendingTests") > 0) console.log(`skipped: ${total("numPendingTests")} tests`);
console.log(`${total("numPassedTests")} passed, ${failed} failed`);
process.exitCode = failed === 0 && total("numPassedTests") > 0 ? 0 : 1;
