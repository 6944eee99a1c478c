/**
 * Users' code is loaded as ES modules whatever their `package.json` says. Else tsx would make CommonJS of it, which
 * goes past our hooks and takes a second copy of Inquest.
 */
import { readFileSync } from "node:fs";
import { compileFunction } from "node:vm";

export const isTypeScript = (url: URL): boolean => /\.m?tsx?$/.test(url.pathname);

/** Whether a file is TypeScript, or JavaScript that cannot be CommonJS. */
export function mustBeModule(url: URL): boolean {
  if (!url.pathname.endsWith(".js")) return isTypeScript(url);
  const text = readFileSync(url, "utf8");
  try {
    compileFunction(text);
    return false;
  } catch {
    return /^\s*(?:import|export)\b/m.test(text);
  }
}

const COMMON_JS = {
  __dirname: "import.meta.dirname",
  __filename: "import.meta.filename",
  require: 'process.getBuiltinModule("module").createRequire(import.meta.url)',
};

/** Gives TypeScript that was written for CommonJS the names that it expects. No line moves. */
export function withCommonJsNames(source: string): string {
  const needed = Object.entries(COMMON_JS).filter(
    ([name]) =>
      new RegExp(`(?<![.\\w])${name === "require" ? "require[(.]" : name}`).test(source) &&
      !new RegExp(`\\b(?:const|let|var|function|import)\\s+(?:\\{[^}]*)?\\b${name}\\b`).test(source),
  );
  const names = needed.map(([name, value]) => `var ${name} = ${value};`).join("");
  return names ? names + source.replace(/^\uFEFF?#!/, "//") : source;
}
