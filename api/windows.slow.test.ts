import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, launch, project, ROOT } from "../testing/project.js";

const SEAT = join(ROOT, "dist/domains/harness-state/src/main.js");

/** It tells Inquest alone that this is Windows: a library would look for its Windows binary. */
const AS_WINDOWS = `const { platform } = process;
const asks = () => /needProcessGroups|wrapper\\/wrap/.test(new Error().stack);
Object.defineProperty(process, "platform", { get: () => (asks() ? "win32" : platform) });`;

const starting = (name, call) => `import { never, observations, scenario } from "inquest";
import { ${name} } from "inquest/${name === "spawn" ? "process" : name}";
export default scenario({ name: "starts", setup: (world) => ${call}, actors: { one() {} }, claims: { quiet: never(observations("noise"), () => true) } });`;

test.for([
  ['spawn("db")', [CLI, "run", "spawn.scenario.js"]],
  ['service("shop")', [CLI, "run", "service.scenario.js"]],
  ["Running a test suite", [CLI, "explore"]],
  ["wrap", [SEAT, "wrap", "--seat", "seat", "--harness", "pi", "--", "touch", "started"]],
])("on Windows, %s is refused with the reason, and starts nothing", async ([what, args]) => {
  const cwd = project({
    "windows.cjs": AS_WINDOWS,
    "spawn.scenario.js": starting("spawn", 'spawn(world, "db", "touch", ["started"])'),
    "service.scenario.js": starting("service", 'service(world, "shop", { command: ["touch", "started"] })'),
  });
  const { code, stderr } = await launch(process.execPath, args, { cwd, env: { NODE_OPTIONS: "-r ./windows.cjs" } });
  expect([code, stderr]).toEqual([2, expect.stringContaining(`${what} needs process groups`)]);
  expect(existsSync(join(cwd, "started"))).toBe(false);
});
