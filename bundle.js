// Joins the modules of each package that a command always loads. Node takes about a millisecond for each module that
// it imports, and a command would import some 300, and its worker as many again. It works in place on what `tsc` has
// built, and `tsc` alone undoes it.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { build } from "rolldown";

const DIST = join(import.meta.dirname, "dist");
/** Not `algorithms`: the HTML report takes its modules into a browser, and a bundle imports from Node. */
const PACKAGES = ["evidence", "oracle", "formats", "runner", "report", "project", "mutate"];
/** What a worker starts from. Any other file that is started by its path goes on loading the separate modules. */
const PROGRAMS = ["project/src/worker/main.js", "project/src/modules/hooks-thread.js"];
const CHUNK = "bundled-";

const slashed = (path) => path.replaceAll(sep, "/");
const homeOf = (name) => join(DIST, "packages", name, "src");
const isIn = (folder, file) => file.startsWith(folder + sep);

const built = readdirSync(DIST, { recursive: true })
  .filter((path) => /\.[cm]?js$/.test(path))
  .map((path) => join(DIST, path));
for (const file of built.filter((path) => path.includes(sep + CHUNK))) rmSync(file);
const texts = new Map(
  built.filter((path) => !path.includes(sep + CHUNK)).map((path) => [path, readFileSync(path, "utf8")]),
);

/** The files of a package that are loaded from outside it. They must share one instance of each module. */
function entriesOf(home) {
  const entries = new Set([join(home, "index.js"), ...PROGRAMS.map((path) => join(DIST, "packages", path))]);
  const { imports } = JSON.parse(readFileSync(join(DIST, "../package.json"), "utf8"));
  for (const [name, target] of Object.entries(imports)) {
    if (!name.includes("*")) entries.add(join(DIST, "..", target.default));
  }
  for (const [file, text] of texts) {
    if (/\bjob\(\s*import\.meta\.url/.test(text)) entries.add(file);
    if (isIn(home, file)) continue;
    for (const [, path] of text.matchAll(/\b(?:from |import |import\()"(\.[^"]+)"/g))
      entries.add(resolve(dirname(file), path));
  }
  return [...entries].filter((file) => isIn(home, file));
}

/** Keeps `import.meta` that of the module's own file, whichever file its code ends up in. */
const ownUrls = (home) => ({
  name: "own-urls",
  transform(code, file) {
    const found = [];
    const nodes = [this.parse(code)];
    for (const node of nodes) {
      if (node?.type === "MemberExpression" && node.object.type === "MetaProperty") found.push(node);
      else if (typeof node === "object" && node !== null) nodes.push(...Object.values(node));
    }
    const url = `new URL("<own>${slashed(relative(home, file))}", import.meta.url)`;
    const values = {
      url: `${url}.href`,
      dirname: `process.getBuiltinModule("url").fileURLToPath(new URL(".", ${url}))`,
    };
    for (const { start, end, property } of found.sort((a, b) => b.start - a.start)) {
      if (!values[property.name]) throw new Error(`${file}: import.meta.${property.name} cannot be bundled`);
      code = code.slice(0, start) + values[property.name] + code.slice(end);
    }
    return code;
  },
  renderChunk: (code, { fileName }) => code.replaceAll("<own>", `./${"../".repeat(fileName.split("/").length - 1)}`),
});

// Without it, the next `tsc` would write only the files that have changed, and the bundles would hide them.
rmSync(join(DIST, ".tsbuildinfo"));
for (const home of PACKAGES.map(homeOf)) {
  await build({
    input: Object.fromEntries(entriesOf(home).map((file) => [slashed(relative(home, file)).slice(0, -3), file])),
    external: (id) => !id.startsWith(".") && !isAbsolute(id),
    platform: "node",
    treeshake: false,
    preserveEntrySignatures: "allow-extension",
    plugins: [ownUrls(home)],
    checks: { pluginTimings: false },
    output: { dir: home, chunkFileNames: `${CHUNK}[hash].js`, keepNames: true, minifyInternalExports: false },
  });
}
