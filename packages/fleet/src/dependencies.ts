/** The packages that are installed for a project. The same source on another version of one is other code. */
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** Each package's versions, sorted and joined: a tree may hold several. */
export type Dependencies = Record<string, string>;

interface Manifest {
  version?: string;
  dependencies?: object;
  devDependencies?: object;
  optionalDependencies?: object;
  peerDependencies?: object;
}

const NAMED_PACKAGES = 3;

/** A folder that is being installed to, or holds no package, has none. */
function manifestIn(folder: string): Manifest {
  try {
    return JSON.parse(readFileSync(join(folder, "package.json"), "utf8").trim()) as Manifest;
  } catch {
    return {};
  }
}

function namesIn(modules: string): string[] {
  if (!existsSync(modules)) return [];
  return readdirSync(modules).flatMap((name) =>
    name.startsWith("@") ? readdirSync(join(modules, name)).map((inner) => `${name}/${inner}`) : name,
  );
}

/** What the project declares or has in its own `node_modules`, and what those depend on, as Node would find them. */
export function dependenciesOf(root: string): Dependencies {
  const versions = new Map<string, Set<string>>();
  const folders = new Set([root]);
  for (const folder of folders) {
    const { dependencies, optionalDependencies, peerDependencies, devDependencies } = manifestIn(folder);
    const names = Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies });
    if (folder === root) names.push(...Object.keys(devDependencies ?? {}), ...namesIn(join(root, "node_modules")));
    const places = createRequire(join(folder, "package.json")).resolve.paths("any")!;
    for (const name of new Set(names)) {
      const home = places.map((place) => join(place, name)).find((path) => existsSync(join(path, "package.json")));
      const version = home && manifestIn(home).version;
      if (version) versions.set(name, (versions.get(name) ?? new Set<string>()).add(version));
      if (home) folders.add(realpathSync(home));
    }
  }
  return Object.fromEntries([...versions].map(([name, all]) => [name, [...all].sort().join(" and ")]));
}

/** How a worker's packages differ from a caller's. One that only one side has, as for its platform, is no difference. */
export function differenceIn(own: Dependencies, callers: Dependencies): string | undefined {
  const others = Object.keys(own).filter((name) => Object.hasOwn(callers, name) && callers[name] !== own[name]);
  if (others.length === 0) return undefined;
  const named = others.slice(0, NAMED_PACKAGES).map((name) => `${name} ${own[name]}, not ${callers[name]}`);
  const more = others.length > NAMED_PACKAGES ? `; and ${others.length - NAMED_PACKAGES} more` : "";
  return `its dependencies differ: it has ${named.join("; ")}${more}`;
}
