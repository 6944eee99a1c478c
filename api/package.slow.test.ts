import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { examples, launch, ROOT, scratch, tarball } from "../testing/project.js";

const TSCONFIG = {
  compilerOptions: { strict: true, noEmit: true, module: "nodenext", target: "es2023", types: ["node"] },
};
const binary = (name) => join(ROOT, "node_modules/.bin", name);

async function succeed(program, args, cwd) {
  const ended = await launch(program, args, { cwd });
  expect(ended.code, ended.stdout + ended.stderr).toBe(0);
  return ended;
}

test("publint finds nothing wrong with the package", async () => {
  expect((await succeed(binary("publint"), ["--strict", await tarball()], ROOT)).stdout).toContain("All good");
});

test.for([
  ["a tarball", tarball, {}],
  ["a git URL", async () => `git+file://${ROOT}`, { type: "module" }],
])("installed from %s, the examples type-check and run", async ([from, source, manifest], { skip }) => {
  skip(from === "a git URL" && !existsSync(join(ROOT, ".git")), "this is not a git checkout");
  const cwd = scratch({
    ...examples(),
    "package.json": JSON.stringify(manifest),
    "tsconfig.json": JSON.stringify(TSCONFIG),
    "typed.ts": `import { always, observations } from "inquest";
      // @ts-expect-error The types are not empty.
      always(observations<number>("n"), (o) => o.value.length > 0);`,
    "crowd.ts": `import fc from "fast-check";
      import { scenario } from "inquest";
      scenario({
        name: "the system's type reaches actors that are made from the input",
        input: fc.array(fc.nat()),
        setup: (world) => world.control("store", { add: async (n: number) => n }),
        actors: (all) => Object.fromEntries(all.map((n, at) => [String(at), ({ system }) => system.add(n)])),
        claims: {},
      });`,
  });
  await succeed("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", await source()], cwd);
  await succeed(binary("tsc"), [], cwd);
  const { json } = await launch(join(cwd, "node_modules/.bin/inquest"), ["run", "--json"], { cwd });
  expect(json.results.map(({ verdict }) => verdict)).toEqual(["FAIL", "PASS", "FAIL", "FAIL"]);
  expect(json.results[0].input).toBe(51);
});
