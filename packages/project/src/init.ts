/** `init`: a first scenario, a script and an ignore line. What is already there stays as it is. */
import { existsSync, lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BadInput, messageOf, onFile } from "#evidence";
import { findRoot } from "./root.js";

export interface Addition {
  file: string;
  what: string;
  /** False if it was there already. */
  added: boolean;
}

const SCENARIO_FILE = "counter.scenario.ts";
const SCRIPT = "inquest";
const IGNORED = "receipts/runs/";

const SCENARIO = `import { always, observations, scenario } from "inquest";

/** Stands for a database. */
class Store {
  #count = 0;

  async read(): Promise<number> {
    return this.#count;
  }

  async write(count: number): Promise<void> {
    this.#count = count;
  }

  async increment(): Promise<void> {
    this.#count++;
  }
}

/** The code under test. To see a race, make its body: await store.write((await store.read()) + 1); */
async function countVisit(store: Store): Promise<void> {
  await store.increment();
}

export default scenario({
  name: "visit counter",

  // Inquest decides when each call to a controlled object takes effect, and when it is answered.
  setup: (world) => world.control("store", new Store()),

  actors: {
    first: ({ system }) => countVisit(system),
    second: ({ system }) => countVisit(system),
  },

  async inspect({ system, observe }) {
    observe("visits", await system.read());
  },

  claims: {
    "every visit is counted": always(observations<number>("visits"), ({ value }) => value === 2),
  },
});
`;

const lineEndOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");
const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The manifest with our script, in its own indent and line ends; `undefined` if it has one. */
function withScript(text: string, path: string): string | undefined {
  const [, bom = "", json = ""] = /^(\uFEFF?)([^]*)$/.exec(text)!;
  let manifest: unknown;
  try {
    manifest = JSON.parse(json);
  } catch (error) {
    throw new BadInput(`${path}: ${messageOf(error)}`);
  }
  const scripts = isRecord(manifest) ? (manifest["scripts"] ??= {}) : undefined;
  if (!isRecord(scripts)) throw new BadInput(`${path}: it must be an object, and so must its "scripts"`);
  if (SCRIPT in scripts) return undefined;
  scripts[SCRIPT] = "inquest run";
  const indent = /^[ \t]+(?=")/m.exec(json)?.[0] ?? "  ";
  return bom + `${JSON.stringify(manifest, null, indent)}\n`.replaceAll("\n", lineEndOf(text));
}

/** Takes and gives Latin-1, so that the bytes that are there stay as they are. */
function withIgnoreLine(text: string): string | undefined {
  if (/^(?:\xEF\xBB\xBF)?\/?receipts(?:\/runs)?\/?\s*$/m.test(text)) return undefined;
  const end = lineEndOf(text);
  return `${text}${text === "" || text.endsWith("\n") ? "" : end}${IGNORED}${end}`;
}

export function initProject(folder: string): Addition[] {
  const root = findRoot(folder);
  const read = (path: string, encoding: BufferEncoding): string | undefined =>
    existsSync(path) ? onFile(path, () => readFileSync(path, encoding)) : undefined;
  const [scenario, manifest, ignore] = [
    join(folder, SCENARIO_FILE),
    join(root, "package.json"),
    join(root, ".gitignore"),
  ];
  // All are worked out before any is written, so that bad input changes nothing.
  const changes: [file: string, what: string, text: string | undefined, encoding: BufferEncoding][] = [
    [scenario, "a first scenario", lstatSync(scenario, { throwIfNoEntry: false }) ? undefined : SCENARIO, "utf8"],
    [manifest, `the script "${SCRIPT}"`, withScript(read(manifest, "utf8") ?? '{ "private": true }', manifest), "utf8"],
    [ignore, `the line ${IGNORED}`, withIgnoreLine(read(ignore, "latin1") ?? ""), "latin1"],
  ];
  return changes.map(([file, what, text, encoding]) => {
    if (text !== undefined) onFile(file, () => writeFileSync(file, text, encoding));
    return { file, what, added: text !== undefined };
  });
}
