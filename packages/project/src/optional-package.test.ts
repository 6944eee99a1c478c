import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../testing/project.js";
import { optionalPackage } from "./optional-package.js";

const having = (version) => scratch({ "node_modules/vitest/package.json": JSON.stringify({ version }) });

test.each(["3.2.0", "3.10.1", "4.0.0-beta.1", "10.0.0"])("vitest %s will do", (version) => {
  const folder = having(version);
  expect(optionalPackage("vitest", "it", [folder])).toBe(join(folder, "node_modules/vitest"));
});

test.each(["2.9.9", "3.1.4"])("vitest %s is refused, with both versions and the remedy", (version) => {
  expect(() => optionalPackage("vitest", "--check", [having(version)])).toThrow(
    `--check needs vitest 3.2 or later, and the project has ${version}: npm install --save-dev vitest@latest`,
  );
});
