/** Lets `require` find and load TypeScript. On Node 20 no other hook reaches it. */
import { readFileSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { compile } from "./compile.js";
import { isModuleJavaScript } from "./format.js";
import { isProjectUrl, resolvesOurWay } from "./project-files.js";
import { findModule, PROVIDED } from "./resolve.js";

interface CommonJsModule {
  filename: string | null;
  _compile(code: string, file: string): void;
}

const internals = Module as unknown as {
  _resolveFilename(
    request: string,
    parent: CommonJsModule | undefined,
    isMain: boolean,
    options?: { paths?: string[] },
  ): string;
  _extensions: Record<string, (module: CommonJsModule, file: string) => void>;
};

const REQUIRE = ["node", "require", "module-sync"];
const IMPORT = ["node", "import"];

const compiled = new WeakSet<CommonJsModule>();
/** The project's files that compiled code has asked for. Node would keep an ES module among them for every copy. */
const askedByCompiled = new Set<string>();

export function hookRequire(): void {
  const { _resolveFilename: resolveAsNode, _extensions: extensions } = internals;
  internals._resolveFilename = function (request, parent, isMain, options) {
    const importer = parent?.filename;
    const asNode = (): string => resolveAsNode.call(this, request, parent, isMain, options);
    if (!importer || options?.paths || !resolvesOurWay(pathToFileURL(importer).href)) return asNode();
    const found = findModule(request, importer, REQUIRE);
    if (found && (found.isAlias || isProjectUrl(pathToFileURL(found.file).href))) {
      if (compiled.has(parent)) askedByCompiled.add(found.file);
      return found.file;
    }
    try {
      return asNode();
    } catch (error) {
      if (PROVIDED.test(request)) return createRequire(import.meta.url).resolve(request);
      // It was written as an `import`, and the package may offer nothing to `require`.
      const imported = compiled.has(parent) ? findModule(request, importer, IMPORT) : undefined;
      if (imported) return imported.file;
      throw error;
    }
  };

  const loadAsNode = extensions[".js"]!;
  extensions[".js"] = (module, file) =>
    askedByCompiled.has(file) && isModuleJavaScript(file) ? loadCompiled(module, file) : loadAsNode(module, file);
  // Were they listed, Node would try them for a library's `require` too.
  for (const extension of [".ts", ".tsx", ".cts", ".mts", ".jsx"])
    Object.defineProperty(extensions, extension, { value: loadCompiled, writable: true, configurable: true });
}

function loadCompiled(module: CommonJsModule, file: string): void {
  compiled.add(module);
  module._compile(compile(file, readFileSync(file, "utf8"), "commonjs"), file);
}
