/** Runs the code in the manual. */
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { edit, examples, inquest, launch, project, ROOT, scratch, tarball } from "../testing/project.js";
import { postgres } from "../testing/servers.js";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"), { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(join(ROOT, page), "utf8");
const blocksOf = (page) =>
  [...textOf(page).matchAll(/^```(\w+) ?(.*)\n([^]*?)^```/gm)].map(([, language, file, code]) => ({
    language,
    file,
    code,
  }));
const said = ({ stdout, stderr }) => stdout + stderr;

test("the tutorial works as written, from an empty folder", async () => {
  const cwd = scratch();
  const env = { INQUEST: await tarball(), npm_config_prefer_offline: "true", npm_config_audit: "false" };
  for (const { language, file, code } of blocksOf("docs/tutorial.md")) {
    if (language === "diff") edit(cwd, file, /^-(.*)/m.exec(code)[1], /^\+(.*)/m.exec(code)[1]);
    for (const line of language === "sh" ? code.trim().split("\n") : []) {
      const ended = await launch("sh", ["-c", line], { cwd, env });
      expect(ended.code, `${line}\n${said(ended)}`).toBe(Number(/# exits (\d)/.exec(line)?.[1] ?? 0));
    }
  }
  expect(readFileSync(join(cwd, "race.html"), "utf8")).toContain("Inquest: 1 FAIL");
});

/** A block with an import is a whole module. A first line such as `// bank.ts` names it for the page's other blocks. */
function modulesOf(page) {
  const whole = blocksOf(page).filter(
    ({ language, code }) => language === "ts" && /^(?:import|\/\/ [\w.-]+\.ts\n)/m.test(code),
  );
  return whole.map(({ code }, at) => ({
    code,
    path: join(page.replace(".md", ""), /^\/\/ ([\w.-]+\.ts)\n/.exec(code)?.[1] ?? `block-${at}.ts`),
  }));
}

test("every whole module in the manual type-checks and runs", async () => {
  const server = await postgres();
  onTestFinished(server.stop);
  const env = { PGHOST: "127.0.0.1", PGPORT: String(server.port), PGUSER: "test", PGDATABASE: "postgres" };
  const modules = PAGES.flatMap(modulesOf);
  const folders = [...new Set(modules.map(({ path }) => dirname(path)))];
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
  };
  const cwd = project({
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "history.edn": "{:process 0 :type :invoke :f :write :value 1}\n{:process 0 :type :ok :f :write :value 1}\n",
    ...Object.fromEntries(
      folders.flatMap((folder) => Object.entries(examples()).map(([name, code]) => [join(folder, name), code])),
    ),
    ...Object.fromEntries(modules.map(({ path, code }) => [path, code])),
  });
  for (const name of readdirSync(join(ROOT, "node_modules")).filter(
    (each) => !existsSync(join(cwd, "node_modules", each)),
  )) {
    symlinkSync(join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  }
  const kept = join(ROOT, "receipts/npm-libraries");
  for (const [, path] of modules.flatMap(({ code }) => [...code.matchAll(/"([^"]+\.receipt)"/g)]))
    cpSync(join(kept, readdirSync(kept)[0]), join(cwd, path));

  const checked = await launch(join(ROOT, "node_modules/.bin/tsc"), [], { cwd });
  expect(checked.code, said(checked)).toBe(0);
  expect(modules.length).toBeGreaterThan(10);
  // The drivers' own tests run the live scenario, with its repair.
  for (const { path, code } of modules.filter((each) => !each.code.includes('time: "real"'))) {
    const run = /\bcatalogue\(/.test(code)
      ? inquest(["mutate", path, "--seed", "1"], { cwd })
      : /^export .*\bscenario\(/m.test(code)
        ? inquest(["run", path, "--seed", "1", "--time", "1s"], { cwd, env })
        : launch(
            process.execPath,
            path.endsWith(".test.ts") ? ["node_modules/vitest/vitest.mjs", "run", path] : ["--import", "tsx", path],
            { cwd },
          );
    const ended = await run;
    expect.soft(ended.code, `${path}\n${said(ended)}`).toBe(Number(/\/\/ .*[Ee]xits (\d)/.exec(code)?.[1] ?? 0));
  }
});

test("every command and flag in the manual exists", async () => {
  const uses = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/(?:npx |`)inquest ([a-z]+)([^`\n#|]*)/g)].map(([, command, rest]) => ({
      page,
      command,
      rest,
    })),
  );
  for (const command of new Set(uses.map((use) => use.command))) {
    const { stdout } = await inquest([command, "--help"]);
    expect.soft(stdout).toContain(`Usage: inquest ${command}`);
    for (const { page, rest } of uses.filter((use) => use.command === command)) {
      for (const flag of rest.match(/--[a-z-]+/g) ?? [])
        expect.soft(stdout, `${page}: ${command} ${flag}`).toContain(`${flag} `);
    }
  }
});

test("every link in the manual leads somewhere", () => {
  const links = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(page), target)),
  );
  expect(links.length).toBeGreaterThan(30);
  expect(links.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});
