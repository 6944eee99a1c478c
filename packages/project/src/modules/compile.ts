/** Turns one file of TypeScript into JavaScript, with swc, as its `tsconfig.json` asks. */
import { createRequire } from "node:module";
import type * as Swc from "@swc/core";
import type * as OxcParser from "oxc-parser";
import { isTypeScript } from "./format.js";
import { tsconfigOf } from "./tsconfig.js";

export type Format = "module" | "commonjs";

/** The compilers are loaded when they are first needed, so a project of JavaScript never pays for them. */
const require = createRequire(import.meta.url);

/** Copies of a project differ in a file or two, so each takes what the one before it had compiled. */
const compiled = new Map<string, { source: string; code: string }>();

export function compile(file: string, source: string, format: Format): string {
  const key = `${format} ${file}`;
  if (compiled.get(key)?.source !== source) {
    const code = transform(file, source, format);
    const finished = format === "module" ? withCommonJsNames(code) : withCallableNamespaces(code);
    compiled.set(key, { source, code: withSafeMetadata(finished) });
  }
  return compiled.get(key)!.code;
}

export const parse = (file: string, source: string): OxcParser.ParseResult =>
  (require("oxc-parser") as typeof OxcParser).parseSync(file, source);

function transform(file: string, source: string, format: Format): string {
  const { options } = tsconfigOf(file);
  const jsx = file.endsWith("x");
  const swc = require("@swc/core") as typeof Swc;
  const settings: Swc.Options = {
    filename: file,
    swcrc: false,
    configFile: false,
    sourceMaps: "inline",
    inlineSourcesContent: false,
    inputSourceMap: false,
    module: { type: format === "module" ? "nodenext" : "commonjs" },
    jsc: {
      target: "es2024",
      keepClassNames: true,
      parser: isTypeScript(file)
        ? { syntax: "typescript", tsx: jsx, decorators: true }
        : { syntax: "ecmascript", jsx, decorators: true },
      experimental: { keepImportAttributes: true },
      transform: {
        ...(options.experimentalDecorators
          ? { legacyDecorator: true, decoratorMetadata: options.emitDecoratorMetadata ?? false }
          : { decoratorVersion: "2023-11" }),
        useDefineForClassFields: options.useDefineForClassFields ?? options.target === undefined,
        verbatimModuleSyntax: options.verbatimModuleSyntax ?? false,
        react: options.jsx?.startsWith("react-jsx")
          ? { runtime: "automatic", importSource: options.jsxImportSource }
          : { pragma: options.jsxFactory, pragmaFrag: options.jsxFragmentFactory },
      },
    },
  };
  try {
    return swc.transformSync(source, settings).code;
  } catch (error) {
    // swc gives its errors only as text that is drawn for a terminal.
    const [first] = parse(file, source).errors;
    const lines = source.slice(0, first?.labels[0]?.start).split("\n");
    const drawn = String((error as Error).message ?? error).split("\n\nCaused by:")[0];
    const what = first ? `${lines.length}:${lines.at(-1)!.length + 1}: ${first.message}` : ` ${drawn}`;
    throw new Error(`syntax error at ${file}:${what}`);
  }
}

/** Adds code after all the rest, so that the source map holds. Of two functions with one name, the later counts. */
function append(code: string, addition: string): string {
  const at = code.lastIndexOf("\n//# sourceMappingURL=");
  return `${code.slice(0, at)}\n${addition}${code.slice(at)}`;
}

const COMMON_JS_NAMES = {
  __dirname: "import.meta.dirname",
  __filename: "import.meta.filename",
  require: 'process.getBuiltinModule("module").createRequire(import.meta.url)',
};

/** Gives an ES module the names of CommonJS that it uses. No line moves. */
function withCommonJsNames(code: string): string {
  const needed = Object.entries(COMMON_JS_NAMES).filter(
    ([name]) =>
      new RegExp(`(?<![.\\w])${name === "require" ? "require[(.]" : name}`).test(code) &&
      !new RegExp(`\\b(?:const|let|var|function|import)\\s+(?:\\{[^}]*)?\\b${name}\\b`).test(code),
  );
  const names = needed.map(([name, value]) => `var ${name} = ${value};`).join("");
  return names ? names + code.replace(/^#!/, "//") : code;
}

const NAMESPACE = "function _interop_require_wildcard(";

/** Without `esModuleInterop`, `import * as express` is the function itself. With it, that is its `default`. Both work. */
function withCallableNamespaces(code: string): string {
  if (!code.includes(NAMESPACE)) return code;
  return append(
    code.replace(NAMESPACE, "function _inquest_namespace("),
    `${NAMESPACE}exports, ...rest) {
      if (typeof exports !== "function" || exports.__esModule) return _inquest_namespace(exports, ...rest);
      return new Proxy(exports, { get: (_, key) => (key === "default" ? exports : exports[key]) });
    }`,
  );
}

/**
 * Unlike tsc, swc sees one file. It cannot tell that an imported type is an enum, whose metadata is `String` or
 * `Number`, and it throws for a class that a cycle of imports has not yet defined.
 */
function withSafeMetadata(code: string): string {
  if (!code.includes("function _ts_metadata(")) return code;
  return append(
    code.replace(
      /typeof [\w$.]+ === "undefined"(?: \|\| typeof [\w$.]+ === "undefined")* \? Object : ([\w$.]+)/g,
      "_inquest_type(() => $1)",
    ),
    `function _inquest_type(read) {
      let type;
      try { type = read(); } catch {}
      if (typeof type === "function") return type;
      const kinds = new Set(Object.values(type ?? {}).map((value) => typeof value));
      const isEnum = kinds.delete("string") && type.constructor === Object;
      return isEnum && kinds.size === 0 ? String : isEnum && kinds.size === 1 && kinds.has("number") ? Number : Object;
    }`,
  );
}
