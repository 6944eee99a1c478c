// `npm run bench -- [name…]` runs the benchmarks `bench/<name>.bench.ts`, each in a process of its own.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";

const known = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const args = process.argv.slice(2);
const firstFlag = args.findIndex((arg) => arg.startsWith("-"));
const flags = firstFlag < 0 ? [] : args.splice(firstFlag);
const stray = args.find((name) => !known.includes(name));
if (stray !== undefined) {
  console.error(`error: there is no benchmark "${stray}"; there are: ${known.join(", ")}`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of args.length > 0 ? args : known) {
  console.log(`\n## ${name}\n`);
  const file = join(import.meta.dirname, `${name}.bench.ts`);
  const { status } = spawnSync(process.execPath, ["--import", "tsx", file, ...flags], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
