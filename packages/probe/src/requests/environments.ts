/** The variables that the editors keep beside a `.http` file, by environment. */
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { BadInput, onFile } from "#evidence";

type Environments = Record<string, Record<string, unknown>>;

const SHARED = "$shared";
const LOCAL_NAMES = ["local", "localhost", "dev", "development", "test"];

function settingsIn(path: string): Record<string, unknown> {
  if (!existsSync(path)) return {};
  const text = new TextDecoder().decode(onFile(path, () => readFileSync(path)));
  // Editors allow comments, and a comma before a closing bracket.
  const json = text
    .replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[^]*?\*\//g, "$1")
    .replace(/("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g, "$1");
  try {
    return Object(JSON.parse(json.trim() || "{}")) as Record<string, unknown>;
  } catch {
    // The parser's own message would quote the text, which holds credentials.
    throw new BadInput(`${path}: it is not valid JSON`);
  }
}

/** Those of the file's folder and of the folders above it in its project, the farthest first. */
function environmentsAround(folder: string): Environments[] {
  const isTop = existsSync(join(folder, "package.json")) || dirname(folder) === folder;
  const own = [
    settingsIn(join(folder, ".vscode/settings.json"))["rest-client.environmentVariables"],
    settingsIn(join(folder, "http-client.env.json")),
    settingsIn(join(folder, "http-client.private.env.json")),
  ];
  return [...(isTop ? [] : environmentsAround(dirname(folder))), ...own.map((each) => Object(each) as Environments)];
}

/** The variables of the chosen environment, or else of a local one, over the shared ones. `names` lists the others. */
export function environmentOf(
  folder: string,
  chosen: string | undefined,
): { variables: Map<string, string>; names: string[] } {
  const all = environmentsAround(resolve(folder));
  const names = [...new Set(all.flatMap((each) => Object.keys(each)))].filter((name) => name !== SHARED);
  if (chosen !== undefined && !names.includes(chosen)) {
    throw new BadInput(
      `no environment is named "${chosen}": ${names.length > 0 ? `there are ${names.join(", ")}` : "there are none"}`,
    );
  }
  const name = chosen ?? (names.length === 1 ? names[0] : LOCAL_NAMES.find((each) => names.includes(each)));
  const entries = (key: string): [string, string][] =>
    all.flatMap((each) => Object.entries(Object(each[key]))).map(([variable, value]) => [variable, String(value)]);
  const shared = entries(SHARED);
  const aliases = shared.map(([variable, value]): [string, string] => [`${SHARED} ${variable}`, value]);
  return { variables: new Map([...shared, ...aliases, ...entries(name ?? SHARED)]), names: name ? [] : names };
}
