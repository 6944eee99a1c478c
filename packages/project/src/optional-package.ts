/** Packages that only some features need. `package.json` takes any version, so that Inquest installs beside it. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { BadInput } from "#evidence";

const OLDEST = { vitest: [3, 2], jest: [29, 0], bullmq: [6, 0], ioredis: [5, 0] } as const;

/** The folder of a package, as the first of the folders that can see it has it. Throws if it is missing or too old. */
export function optionalPackage(name: keyof typeof OLDEST, feature: string, folders: readonly string[]): string {
  const [major, minor] = OLDEST[name];
  const refuse = (why: string): never => {
    throw new BadInput(
      `${feature} needs ${name} ${major}.${minor} or later, ${why}: npm install --save-dev ${name}@latest`,
    );
  };
  const manifest = folders.map((folder) => manifestOf(name, folder)).find(Boolean) ?? refuse("which is not installed");
  const { version } = JSON.parse(readFileSync(manifest, "utf8")) as { version: string };
  const [hasMajor = 0, hasMinor = 0] = version.split(".").map(Number);
  if ((hasMajor - major || hasMinor - minor) < 0) refuse(`and the project has ${version}`);
  return dirname(manifest);
}

function manifestOf(name: string, folder: string): string | undefined {
  try {
    return createRequire(join(folder, "package.json")).resolve(`${name}/package.json`);
  } catch {
    return undefined;
  }
}
