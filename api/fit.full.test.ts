// Projects as people have them install the packed product. These tests need the npm registry.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readReceipt } from "inquest";
import { expect, test } from "vitest";
import { edit, launch, ROOT, scratch, tarball } from "../testing/project.js";

const json = JSON.stringify;

async function succeed(program, args, cwd) {
  const ended = await launch(program, args, { cwd });
  expect(ended.code, ended.stdout + ended.stderr).toBe(0);
}

const npmInstall = (cwd, ...packages) =>
  succeed("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...packages], cwd);

/** The results of the installed command. Node must have warned of nothing. */
async function results(cwd, ...args) {
  const ended = await launch(join(cwd, "node_modules/.bin/inquest"), [...args, "--json"], { cwd });
  expect(ended.stderr).not.toMatch(/warning|^error/im);
  return ended.json.results;
}

const verdicts = (found) => found.map(({ verdict }) => verdict);

/** Finds the race of two sales for the last item, replays it, and passes once `repair` has run. */
async function expectRace(cwd, repair) {
  const [found, ...others] = await results(cwd, "run");
  expect(found).toMatchObject({ verdict: "FAIL", cause: expect.anything() });
  expect(found.claims.find(({ verdict }) => verdict === "FAIL").name).toBe("sells one");
  expect(verdicts(await results(cwd, "replay", found.receipt))).toEqual(["FAIL"]);
  repair();
  expect(verdicts(await results(cwd, "run", "--runs", "50", "--name", "sale"))).toEqual(["PASS"]);
  return others;
}

const SELLS_ONE = `inspect: ({ system, observe }) => observe("sold", system.sold),
  claims: { "sells one": always(observations("sold"), (o) => o.value === 1) },`;

/** The body of a method, in an object with a `file` and a `last`. Calling it in turn repairs it. */
const SELL = `const sell = async () => {
      const left = Number(await readFile(this.file, "utf8"));
      if (left > 0) await writeFile(this.file, String(left - 1));
      return left > 0;
    };
    return sell();`;
const inTurn = (cwd, file) => () => edit(cwd, file, "return sell();", "return (this.last = this.last.then(sell));");

test.for([
  ["11.1", {}],
  ["12.6", { type: "module" }],
])("a NestJS %s project finds a race behind its controller", async ([version, manifest]) => {
  const cwd = scratch({
    "package.json": json(manifest),
    "tsconfig.json": json({
      compilerOptions: {
        module: "nodenext",
        target: "es2023",
        experimentalDecorators: true,
        emitDecoratorMetadata: true,
      },
    }),
    "src/stock.service.ts": `import { readFile, writeFile } from "node:fs/promises";
      import { Injectable } from "@nestjs/common";
      @Injectable() export class StockService {
        file: string;
        last: Promise<unknown> = Promise.resolve();
        sell() { ${SELL} }
      }`,
    "src/app.module.ts": `import { Controller, Module, Post } from "@nestjs/common";
      import { StockService } from "./stock.service.js";
      @Controller("sales") class SalesController {
        constructor(private readonly stock: StockService) {}
        @Post() async create() { return { sold: await this.stock.sell() }; }
      }
      @Module({ controllers: [SalesController], providers: [StockService] }) export class AppModule {}`,
    "test/sale.scenario.ts": `import { writeFileSync } from "node:fs";
      import { NestFactory } from "@nestjs/core";
      import { always, observations, scenario } from "inquest";
      import { http } from "inquest/http";
      import { AppModule } from "../src/app.module.js";
      import { StockService } from "../src/stock.service.js";
      async function buy({ system }) {
        if ((await (await system.api.fetch("/sales", { method: "POST" })).json()).sold) system.sold++;
      }
      export default scenario({
        name: "sale",
        async setup(world) {
          const app = await (await NestFactory.create(AppModule, { logger: false, abortOnError: false })).init();
          writeFileSync((app.get(StockService).file = "left.txt"), "1");
          return { sold: 0, api: await http(world, "api", app.getHttpAdapter().getInstance()) };
        },
        actors: { ann: buy, bo: buy },
        ${SELLS_ONE}
      });`,
  });
  const nest = ["common", "core", "platform-express"].map((name) => `@nestjs/${name}@${version}`);
  await npmInstall(cwd, await tarball(), ...nest, "reflect-metadata", "rxjs");
  await expectRace(cwd, inTurn(cwd, "src/stock.service.ts"));
});

const saleOf = (stock) => `{
  name: "sale",
  setup: () => (writeFileSync("left.txt", "1"), { sold: 0, stock: ${stock} }),
  actors: Object.fromEntries(["ann", "bo"].map((name) => [name, async ({ system }) => void ((await system.stock.sell()) && system.sold++)])),
  ${SELLS_ONE}
}`;

const STOCK = `class Stock { file = "left.txt"; last = Promise.resolve(); sell() { ${SELL} } }`;

test("a CommonJS project with BullMQ 5 and vitest 2 finds a race, and runs each scenario that a file exports", async () => {
  const cwd = scratch({
    "package.json": json({ dependencies: { bullmq: "5" }, devDependencies: { vitest: "2" } }),
    "stock.js": `const { readFile, writeFile } = require("fs/promises");\nmodule.exports = ${STOCK};`,
    "shop.scenario.js": `const { writeFileSync } = require("fs");
      const { always, observations, scenario } = require("inquest");
      const Stock = require("./stock");
      const sale = ${saleOf("new Stock()")};
      module.exports = { a: scenario(sale), b: scenario({ ...sale, name: "shop alone", runs: 2, actors: { ann: sale.actors.ann } }) };`,
  });
  await npmInstall(cwd, await tarball());
  expect(await expectRace(cwd, inTurn(cwd, "stock.js"))).toMatchObject([{ name: "shop alone", verdict: "PASS" }]);
});

test("a pnpm workspace finds a race in the sources of a sibling package", async () => {
  const tools = scratch({ "package.json": "{}" });
  await npmInstall(tools, "pnpm@12.31");
  const root = scratch({
    "package.json": json({ private: true }),
    "pnpm-workspace.yaml": `packages: [apps/*, packages/*]\nallowBuilds: { "@swc/core": false, msgpackr-extract: false }\n`,
    "packages/stock/package.json": json({ name: "@shop/stock", type: "module", exports: "./src/index.ts" }),
    "packages/stock/src/index.ts": `import { readFile, writeFile } from "node:fs/promises";\nexport ${STOCK}`,
    "apps/till/package.json": json({
      name: "till",
      type: "module",
      dependencies: { "@shop/stock": "workspace:*" },
      devDependencies: { inquest: `file:${await tarball()}` },
    }),
    "apps/till/tsconfig.json": json({ files: [], references: [{ path: "./tsconfig.app.json" }] }),
    "apps/till/tsconfig.app.json": json({ compilerOptions: { paths: { "@/*": ["./src/*"] } }, include: ["src"] }),
    "apps/till/src/open.ts": 'import { Stock } from "@shop/stock";\nexport const open = (): Stock => new Stock();',
    "apps/till/test/sale.scenario.ts": `import { writeFileSync } from "node:fs";
      import { always, observations, scenario } from "inquest";
      import { open } from "@/open";
      export default scenario(${saleOf("open()")});`,
  });
  await succeed(join(tools, "node_modules/.bin/pnpm"), ["install", "--store-dir", join(tools, "store")], root);
  await expectRace(join(root, "apps/till"), inTurn(root, "packages/stock/src/index.ts"));
});

/** Each arbitrary, what fails, and the smallest value that does. */
const ARBITRARIES = `{
  integer: [fc.integer({ min: 1, max: 100 }), (v) => v > 50, 51],
  array: [fc.array(fc.nat(50)), (v) => v.length > 2, [0, 0, 0]],
  record: [fc.record({ a: fc.nat(), b: fc.boolean() }), (v) => v.a > 1, { a: 2, b: false }],
  double: [fc.double({ noNaN: true }), (v) => v >= 10, 10],
  negative: [fc.double({ min: -9, max: -1, noNaN: true }), (v) => v <= -2, -2],
  bigInt: [fc.bigInt().map(String), (v) => BigInt(v) > 9n, "10"],
  chain: [fc.nat(3).chain((n) => fc.double({ min: n, max: 50, noNaN: true })), (v) => v >= 10, 10],
  commands: [fc.commands(["a", "b", "bad"].map(command)), (v) => v.includes("bad"), ["bad"], kindsOf],
}`;

test.for([
  [3, 20],
  [5, 22],
])("arbitraries of fast-check %i draw, shrink and replay", async ([major, node], { skip }) => {
  skip(parseInt(process.versions.node) < node, `fast-check ${major} needs Node ${node}`);
  const cwd = scratch({
    "package.json": json({ type: "module" }),
    "inputs.scenario.js": `import { isDeepStrictEqual } from "node:util";
      import * as fc from "fast-check";
      import { never, observations, scenario } from "inquest";
      const command = (kind) => fc.constant({ kind, check: () => true, run() {} });
      const kindsOf = (list) => [...list].map(({ cmd }) => cmd.kind);
      export default Object.entries(${ARBITRARIES}).map(([name, [input, fails, smallest, read = (v) => v]]) => scenario({
        name, input, setup() {},
        actors: { one: ({ input, observe }) => fails(read(input)) && observe("failed", isDeepStrictEqual(structuredClone(read(input)), smallest) ? "the smallest" : read(input)) },
        claims: { holds: never(observations("failed"), () => true) },
      }));`,
  });
  await npmInstall(cwd, await tarball(), `fast-check@${major}`);
  const found = await results(cwd, "run");
  const replayed = await results(cwd, "replay", ...found.map(({ receipt }) => receipt));
  const failure = ({ receipt }) => readReceipt(join(cwd, receipt)).runs[0].events.find(({ name }) => name === "failed");
  for (const each of [found, replayed]) {
    expect(each.map((result) => failure(result).value)).toEqual(Array(8).fill("the smallest"));
  }
  expect(replayed.flatMap(({ notes }) => notes).join()).not.toMatch(/differs|diverged/);
});

test("every entry point's types check under TypeScript 5 and 7, from ES modules and CommonJS, with no skipLibCheck", async () => {
  const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const entries = Object.keys(exports).filter((entry) => !entry.endsWith(".json"));
  const source = `${entries.map((entry, at) => `export * as entry${at} from "inquest${entry.slice(1)}";`).join("\n")}
    import { always, observations } from "inquest";
    // @ts-expect-error The types are not empty.
    always(observations<number>("n"), (o) => o.value.length > 0);`;
  const cwd = scratch({ "package.json": "{}", "module.mts": source, "common.cts": source, "bundled.ts": source });
  await npmInstall(cwd, await tarball(), "ts5@npm:typescript@5", "ts7@npm:typescript@7");
  for (const compiler of ["ts5", "ts7"]) {
    for (const given of ["--module nodenext module.mts common.cts", "--module preserve bundled.ts"]) {
      const args = `--strict --noEmit --target es2022 --types node ${given}`.split(" ");
      await succeed(process.execPath, [`node_modules/${compiler}/bin/tsc`, ...args], cwd);
    }
  }
});
