/** What a loop needs of Codex's settings, and where Codex keeps each. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { BadInput, onFile } from "inquest/judge";
import { MOST_THREADS } from "../routes.js";
import { TomlFile, valueAt } from "./toml-file.js";

const THREADS = "max_concurrent_threads_per_session";
const STOP_HOOK = /(inquest-loop|agent-loop\/src\/main\.js)\S*\s+stop-hook\b/;

export interface ThreadCap {
  key: string[];
  /** The least value that allows all of the protocol's threads. */
  needed: number;
  /** `undefined` leaves Codex at three lanes. */
  value: unknown;
}

export interface StopHook {
  file: string;
  /** Where its command is, in the file. */
  key: (string | number)[];
  command: string;
}

export const codexHome = (): string => resolve(process.env["CODEX_HOME"] || join(homedir(), ".codex"));

export const configIn = (folder: string): TomlFile => new TomlFile(join(folder, "config.toml"));

/** The setting that decides how many lanes may run. The feature's own outranks the others, and counts the root. */
export function threadCapOf(config: unknown): ThreadCap {
  const caps = [
    { key: ["features", "multi_agent_v2", THREADS], needed: MOST_THREADS + 1 },
    { key: ["agents", THREADS], needed: MOST_THREADS },
    { key: ["agents", "max_threads"], needed: MOST_THREADS },
  ].map((cap) => ({ ...cap, value: valueAt(config, ...cap.key) }));
  return caps.find(({ value }) => value !== undefined) ?? caps[1]!;
}

export const isEnough = ({ value, needed }: ThreadCap): boolean => Number(value) >= needed;

/** The file that defines each agent type. An agent file's `name` counts, whatever the file is called. */
export function agentsIn(folder: string, config: TomlFile): Map<string, string> {
  const declared = Object.entries(valueAt(config.value, "agents") ?? {}).filter(([, role]) => typeof role === "object");
  const agents = join(folder, "agents");
  const names = existsSync(agents)
    ? onFile(agents, () => readdirSync(agents, { recursive: true, encoding: "utf8" }))
    : [];
  const files = names.filter((name) => name.endsWith(".toml")).map((name) => new TomlFile(join(agents, name)));
  return new Map([
    ...declared.map(([name]) => [name, config.path] as const),
    ...files.map(({ value, path }) => [String(valueAt(value, "name")), path] as const),
  ]);
}

/** Our Stop hook, in config.toml or in the hooks.json beside it. */
export function stopHookIn(folder: string, config: TomlFile): StopHook | undefined {
  const json = join(folder, "hooks.json");
  return stopHookOf(config.path, config.value) ?? (existsSync(json) ? stopHookOf(json, readJson(json)) : undefined);
}

function stopHookOf(file: string, settings: unknown): StopHook | undefined {
  const listAt = (...key: (string | number)[]): unknown[] => [valueAt(settings, ...key) ?? []].flat();
  return listAt("hooks", "Stop")
    .flatMap((_, group) =>
      listAt("hooks", "Stop", group, "hooks").map((_, at) => ["hooks", "Stop", group, "hooks", at]),
    )
    .map((hook) => ({ file, key: [...hook, "command"], command: String(valueAt(settings, ...hook, "command")) }))
    .find(({ command }) => STOP_HOOK.test(command));
}

/** The key of the setting by which the user has switched the hook off, if there is one. */
export function hookSwitchedOff(config: unknown, hook: StopHook | undefined): string[] | undefined {
  const state = hook && [["hooks", "state", `${hook.file}:stop:${hook.key[2]}:${hook.key[4]}`, "enabled"]];
  const keys = [["features", "hooks"], ["features", "codex_hooks"], ...(state ?? [])];
  return keys.find((key) => valueAt(config, ...key) === false);
}

function readJson(path: string): unknown {
  const text = onFile(path, () => new TextDecoder().decode(readFileSync(path)));
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new BadInput(`${path}: ${(error as Error).message}`);
  }
}
