/** Whether a user's file is an ES module or CommonJS. */
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compileFunction } from "node:vm";
import { tsconfigOf } from "./tsconfig.js";

export const isTypeScript = (file: string): boolean => /\.(?:[cm]?ts|tsx)$/.test(file);

export const needsCompiling = (file: string): boolean => isTypeScript(file) || file.endsWith(".jsx");

/** Whether JavaScript can be the body of a CommonJS module. With `import`, or `await` at the top, it cannot. */
export function fitsCommonJs(code: string): boolean {
  try {
    compileFunction(code);
    return true;
  } catch {
    return false;
  }
}

/** Whether a file is JavaScript that cannot be CommonJS, whatever its `package.json` says. */
export function isModuleJavaScript(file: string): boolean {
  if (!file.endsWith(".js")) return file.endsWith(".mjs");
  const text = readFileSync(file, "utf8");
  return /^\s*(?:import|export)\b/m.test(text) && !fitsCommonJs(text);
}

/** Whether TypeScript was written to be compiled to CommonJS. */
export function isForCommonJs(file: string, source: string): boolean {
  if (/\.[cm]ts$/.test(file)) return file.endsWith(".cts");
  if (isInModulePackage(dirname(file))) return false;
  return (
    /^(?:commonjs|node)/i.test(tsconfigOf(file).options.module ?? "") ||
    /^(?:export\s*=|module\.exports\b)/m.test(source)
  );
}

function isInModulePackage(folder: string): boolean {
  const manifest = join(folder, "package.json");
  if (!existsSync(manifest)) return dirname(folder) !== folder && isInModulePackage(dirname(folder));
  return (JSON.parse(new TextDecoder().decode(readFileSync(manifest))) as { type?: string }).type === "module";
}
