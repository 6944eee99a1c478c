import { expect, test } from "vitest";
import { inquest, project } from "../../../../testing/project.js";

/** A scenario that passes if an expression's JSON is this. */
const giving = (imports, expression, expected) => `import { always, observations, scenario } from "inquest";
${imports}
export default scenario({
  name: "loads", runs: 2, setup: (world) => world,
  actors: { a: async ({ observe, system: world }) => observe("got", JSON.stringify(${expression})) },
  claims: { right: always(observations("got"), (o) => o.value === ${JSON.stringify(JSON.stringify(expected))}) },
});`;

const tsconfig = (compilerOptions, rest) => JSON.stringify({ compilerOptions, ...rest });
const COMMON_JS = { module: "commonjs", target: "es2021", experimentalDecorators: true, emitDecoratorMetadata: true };
const LIBRARIES = {
  "node_modules/callable/index.js": "module.exports = Object.assign(() => 'called', { hidden: 'named' });",
  "node_modules/callable/extra.js": "module.exports = 'extra';",
  "node_modules/import-only/package.json": '{ "type": "module", "exports": { "import": "./index.js" } }',
  "node_modules/import-only/index.js": "export default 'imported';",
};

/** Each is a package of its own, within one project. */
const PACKAGES = {
  "references, for a scenario that none includes": {
    "package.json": '{ "type": "module" }',
    "tsconfig.json":
      '\uFEFF{ "files": [], /* solution */ "references": [{ "path": "./node" }, { "path": "./tsconfig.app.json" }], }',
    "node/tsconfig.json": "{}",
    "tsconfig.app.json": tsconfig({ paths: { "@/*": ["./src/*"] } }, { include: ["src"] }),
    "src/one.ts": 'export { two as one } from "@/two";',
    "src/two/index.ts": "export const two: number = 2;",
    "a.scenario.ts": giving('import { one } from "@/one";', "one", 2),
  },
  "decorator metadata, with interfaces, enums and a cycle": {
    "package.json": "{}",
    "tsconfig.json": tsconfig(COMMON_JS),
    "types.ts": `export interface Options {} export enum Colour { Red = "red" } export enum Size { Small }
      export const Schema = { kind: "object", parse() {} }; export type Schema = { id: string };
      export const seen: string[] = [];
      export const Mark = (): any => () => {};
      (Reflect as any).metadata = (key: string, types: any) => () => void seen.push([types].flat().map((t) => t.name).join());`,
    "declared.d.ts": "export interface Declared {}",
    "order.ts":
      'import { Mark } from "./types"; import { User } from "./user"; export class Order { @Mark() user: User }',
    "user.ts": `import { Mark, Options, Colour, Size, Schema } from "./types"; import { Order } from "./order"; import { Declared } from "./declared";
      @Mark() export class User { unset: string; constructor(a: Order, b: Options, c: Colour, d: Size, e: Declared, f: Schema) {} }`,
    "a.scenario.ts": giving(
      'import { User } from "./user"; import { seen } from "./types";',
      "[seen, Object.keys(new User())]",
      [["Object", "Order,Object,String,Number,Object,Object", "Function"], []],
    ),
  },
  "TypeScript for CommonJS": {
    "package.json": "{}",
    "tsconfig.json": tsconfig({ ...COMMON_JS, baseUrl: "." }),
    "src/assigned.ts": "export = { value: 'assigned' as string };",
    "src/count.ts": "export let count = 0; export const add = () => void count++;",
    "src/plain.mjs": "let calls = 0; export const call = () => ++calls;",
    "src/uses-plain.ts": 'export { call } from "./plain.mjs";',
    "a.scenario.ts": giving(
      `import * as callable from "callable"; import byDefault, { hidden } from "callable"; import only from "import-only";
       import assigned = require("src/assigned");
       const fresh = async (world) => { const it = await world.import("./src/count"); it.add(); return it.count; };`,
      `[callable(), byDefault(), hidden, only, assigned.value, await fresh(world), (await world.import("./src/uses-plain")).call()]`,
      ["called", "called", "named", "imported", "assigned", 1, 1],
    ),
  },
  "await at the top, in a package of CommonJS": {
    "package.json": "{}",
    "tsconfig.json": tsconfig(COMMON_JS),
    "index.ts": 'export * from "./state"; export default "default";',
    "state.ts": "export const state = {};",
    "a.scenario.ts": giving(
      'import name, { state } from "./index"; const again = await import("./state");',
      '[name, state === again.state, state === require("./state").state]',
      ["default", true, true],
    ),
  },
  "what bundlers allow in ES modules": {
    "package.json": "{}",
    "data.json": '{ "size": 3 }',
    "stale.js": "export default 'output';",
    "stale.ts": "export default 'source';",
    "bare.js": "export { default } from './stale.ts';",
    "a.scenario.ts": giving(
      `import data, { size } from "./data.json"; import stale from "./stale.js"; import bare from "./bare"; import extra from "callable/extra";
       const twice = (method) => () => method() * 2;
       class Standard { @twice static one() { return 1; } }
       const used = () => { const log = []; { using it = { [Symbol.dispose]: () => log.push("disposed") }; } return log; };`,
      "[data.size, size, stale, bare, extra, Standard.one(), used(), typeof __dirname]",
      [3, 3, "source", "source", "extra", 2, ["disposed"], "string"],
    ),
  },
};

test("projects load as their own compilers would have them, and Node warns of nothing", async () => {
  const files = Object.entries(PACKAGES).flatMap(([name, own]) =>
    Object.entries(own).map(([path, text]) => [`${name}/${path}`, text]),
  );
  const cwd = project({ ...LIBRARIES, ...Object.fromEntries(files) });
  const { stdout, stderr } = await inquest(["run", "--jobs", "1"], { cwd });
  expect(stderr).toBe("");
  expect(stdout).toContain(`${Object.keys(PACKAGES).length} PASS\n`);
});

test("in TypeScript for CommonJS a mutant holds, and a step keeps its line", async () => {
  const cwd = project({
    "package.json": "{}",
    "tsconfig.json": tsconfig(COMMON_JS),
    "answer.ts": "export const answer = (): number => 40 + 2;",
    "a.scenario.ts": giving('import { answer } from "./answer";', "answer()", 42),
    "a.catalogue.ts": `import { catalogue } from "inquest/mutate"; import loads from "./a.scenario";
      export default catalogue({ scenarios: [loads], mutants: [{ name: "minus", file: "answer.ts", find: "+", replace: "-" }] });`,
  });
  const [{ status, receipt }] = (await inquest(["mutate", "a.catalogue.ts", "--json"], { cwd })).json.mutants;
  expect(status).toBe("killed");
  expect((await inquest(["show", receipt], { cwd })).stdout).toContain("a.scenario.ts:5");
});

test("a tsconfig.json that cannot be read is named", async () => {
  const cwd = project({ "tsconfig.json": '{ "extends": "./absent.json" }', "a.scenario.ts": giving("", "1", 1) });
  const { code, stderr } = await inquest(["run"], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/tsconfig\.json: .*absent\.json/)]);
});
