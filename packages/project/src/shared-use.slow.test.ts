import { expect, test } from "vitest";
import { launch, project, ROOT } from "../../../testing/project.js";

const SHARED = {
  server:
    'await new Promise((done) => { const server = net.createServer().listen("own.sock", () => server.close(done)); })',
  client: 'await new Promise((done) => net.connect("absent.sock").on("error", done))',
  child: 'execFileSync("true")',
  write: 'fs.writeFileSync("log", "a")',
  append: 'await fs.promises.appendFile("log", "a")',
};
const OWN = `const folder = scratch(world, "own"); fs.readFileSync("package.json"); console.error("");
  await fs.promises.writeFile(folder + "/a", "a"); fs.renameSync(folder + "/a", folder + "/b")`;

const scenarioOf = (work) => `
  import { execFileSync } from "node:child_process";
  import fs from "node:fs";
  import net from "node:net";
  import { always, observations, scenario } from "inquest";
  import { scratch } from "inquest/files";
  export default scenario({
    name: "a",
    async setup(world) { ${work}; },
    actors: { a: ({ observe }) => observe("x", 1) },
    claims: { one: always(observations("x"), () => true) },
  });`;

const ASK = `
  import { Project, searchJob } from "${ROOT}/dist/packages/project/src/index.js";
  const project = new Project();
  for (const name of process.argv.slice(2)) {
    const given = { scenario: { file: name + ".ts", name: "a" }, range: { seed: 1, strategy: "mix", from: 0, to: 2 } };
    const { usage, tally } = await project.worker().do(searchJob, given);
    console.log(name, usage.isShared, tally.claims[0].passes);
    if (usage.isShared) await project.close();
  }
  await project.close();`;

test("a worker knows whether its runs have touched something that another could", async () => {
  const works = Object.entries({ own: OWN, ...SHARED });
  const cwd = project({
    "ask.js": ASK,
    ...Object.fromEntries(works.map(([name, work]) => [`${name}.ts`, scenarioOf(work)])),
  });
  const { stdout, stderr } = await launch(process.execPath, ["ask.js", ...works.map(([name]) => name)], { cwd });
  expect(stdout, stderr).toBe(works.map(([name]) => `${name} ${name !== "own"} 2\n`).join(""));
});
