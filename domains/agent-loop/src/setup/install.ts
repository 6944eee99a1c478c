/** Gives Codex what a loop needs, and changes nothing that is already so. */
import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { BadInput, onFile } from "inquest/judge";
import { type Route, ROUTES } from "../routes.js";
import { agentsIn, configIn, hookSwitchedOff, isEnough, stopHookIn, threadCapOf } from "./codex-settings.js";
import { runs } from "./hook-command.js";
import type { TomlFile } from "./toml-file.js";

const HOOK_TIMEOUT_SECONDS = 30;

/** `command` runs the hook. Returns a line for each thing that it did or kept. Bad input is found before any file is written. */
export function install(home: string, command: string): string[] {
  const config = configIn(home);
  const before = config.text;
  const installed = agentsIn(home, config);
  const files = new Map<string, string>();

  const lines = Object.entries(ROUTES).map(([name, route]) => {
    if (installed.has(name)) return `kept the agent ${name}, in ${installed.get(name)}`;
    const path = join(home, "agents", `${name}.toml`);
    if (existsSync(path)) throw new BadInput(`${path}: its name is not "${name}": set that, or move the file`);
    files.set(path, agentFile(name, route));
    return `added the agent ${name}, in ${path}`;
  });
  lines.push(raiseThreadCap(config), ...addStopHook(home, config, command));

  if (config.text !== before) files.set(config.path, config.text);
  for (const [path, text] of files) onFile(path, () => replaceFile(path, text));
  return lines;
}

function agentFile(name: string, { purpose, model, effort, readOnly }: Route): string {
  const settings = {
    name,
    description: purpose,
    model,
    model_reasoning_effort: effort,
    ...(readOnly && { sandbox_mode: "read-only" }),
    developer_instructions: [
      "You are a lane of a loop. Do what your brief says, and delegate only if it allows that.",
      ...(readOnly ? ["Change no file."] : []),
      "Wait on a process with one quiet command in an exec cell that polls by itself, with a yield_time_ms of up to 1140000.",
    ].join(" "),
  };
  return Object.entries(settings)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join("");
}

function raiseThreadCap(config: TomlFile): string {
  const cap = threadCapOf(config.value);
  const name = cap.key.join(".");
  if (isEnough(cap)) return `kept ${name} = ${cap.value}, in ${config.path}`;
  config.set(cap.key, String(cap.needed));
  return `${cap.value === undefined ? `set ${name}` : `raised ${name} from ${cap.value}`} to ${cap.needed}, in ${config.path}`;
}

function addStopHook(home: string, config: TomlFile, line: string): string[] {
  const hook = stopHookIn(home, config);
  const off = hookSwitchedOff(config.value, hook);
  const warnings = off ? [`${off.join(".")} is false, so Codex will not run the hook until you change that.`] : [];
  if (hook && (hook.file !== config.path || runs(hook.command)))
    return [`kept the Stop hook, in ${hook.file}`, ...warnings];

  const command = JSON.stringify(line);
  const handler = `{ type = "command", command = ${command}, timeout = ${HOOK_TIMEOUT_SECONDS} }`;
  if (hook) config.set(hook.key, command);
  else config.push(["hooks", "Stop"], [`hooks = [${handler}]`]);
  const done = hook ? "replaced the Stop hook's command, which did not run" : "added the Stop hook";
  return [
    `${done}, in ${config.path}`,
    "Codex asks you to review the hook when it next starts. Trust it there.",
    ...warnings,
  ];
}

/** Whole or not at all, through a link, and with the permissions that it had: a config may hold keys. */
function replaceFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const real = existsSync(path) ? realpathSync(path) : path;
  const draft = `${real}.${process.pid}`;
  writeFileSync(draft, text, { mode: statSync(real, { throwIfNoEntry: false })?.mode ?? 0o600 });
  renameSync(draft, real);
}
