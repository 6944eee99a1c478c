/** The ES module that stands for a file which Node cannot import as it is. */
import { readFileSync } from "node:fs";
import { compile, parse } from "./compile.js";
import { fitsCommonJs, isForCommonJs } from "./format.js";

/** The name under which a wrapper gives the whole of what it wraps. */
const WRAPPED = "inquest:exports";

export function moduleForTypeScript(file: string): string {
  const source = readFileSync(file, "utf8");
  const isCommonJs = isForCommonJs(file, source) && fitsCommonJs(compile(file, source, "commonjs"));
  return isCommonJs ? wrapperOf(file, source) : compile(file, source, "module");
}

/** A file of JSON, imported with no attribute. */
export function moduleForJson(file: string): string {
  const text = new TextDecoder().decode(readFileSync(file));
  const value: unknown = JSON.parse(text);
  const names = value && typeof value === "object" && !Array.isArray(value) ? Object.keys(value) : [];
  return `const all = JSON.parse(${JSON.stringify(text)}); export default all; ${exportsOf(names)}`;
}

/** What was imported, with exports that stay up to date even if it is a wrapper. */
export const unwrapped = (module: Record<string, unknown>): Record<string, unknown> =>
  (module[WRAPPED] ?? module) as Record<string, unknown>;

/** Goes through `require`, so that there is one instance however the file is reached. */
function wrapperOf(file: string, source: string): string {
  const entries = parse(file, source).module.staticExports.flatMap((statement) => statement.entries);
  const values = entries.filter(({ isType }) => !isType);
  const stars = values.filter(({ exportName }) => exportName.kind === "None");
  return [
    `const got = process.getBuiltinModule("module").createRequire(import.meta.url)(${JSON.stringify(file)});`,
    "const all = got?.__esModule ? got : { ...got, default: got };",
    `export default all.default; export { all as "${WRAPPED}" };`,
    exportsOf(values.flatMap(({ exportName }) => exportName.name ?? [])),
    ...stars.map(({ moduleRequest }) => `export * from ${JSON.stringify(moduleRequest!.value)};`),
  ].join("\n");
}

const exportsOf = (names: string[]): string =>
  [...new Set(names)]
    .filter((name) => name !== "default" && name.isWellFormed())
    .map((name) => JSON.stringify(name))
    .map((name, at) => `const _${at} = all[${name}]; export { _${at} as ${name} };`)
    .join("");
