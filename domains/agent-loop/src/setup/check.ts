/** Whether a root that is launched now could keep the protocol. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { protocolFiles } from "../launch.js";
import { MOST_THREADS, ROUTES } from "../routes.js";
import { agentsIn, configIn, hookSwitchedOff, isEnough, stopHookIn, threadCapOf } from "./codex-settings.js";
import { runs } from "./hook-command.js";

export interface Checked {
  /** Each would stop the root, or leave it unguarded. */
  problems: string[];
  warnings: string[];
}

const REMEDY = "run `inquest-loop install`";

export function checkSetup(home: string, cwd: string, protocol: string | undefined): Checked {
  const layers = [...projectFolders(cwd), home].map((folder) => ({ folder, config: configIn(folder) }));
  const [problems, warnings]: [string[], string[]] = [[], []];

  const agents = layers.flatMap(({ folder, config }) => [...agentsIn(folder, config).keys()]);
  const absent = Object.keys(ROUTES).filter((name) => !agents.includes(name));
  if (absent.length > 0) problems.push(`${join(home, "agents")}: has no agent ${absent.join(", ")}: ${REMEDY}`);

  const caps = layers.map(({ config }) => ({ file: config.path, ...threadCapOf(config.value) }));
  const cap = caps.find(({ value }) => value !== undefined) ?? caps.at(-1)!;
  if (!isEnough(cap)) {
    const remedy = cap === caps.at(-1) ? REMEDY : `set it to ${cap.needed}`;
    const setting = `${cap.key.join(".")} is ${cap.value ?? "not set"}`;
    problems.push(`${cap.file}: ${setting}, and a loop needs ${MOST_THREADS} threads: ${remedy}`);
  }

  const hook = layers.map(({ folder, config }) => stopHookIn(folder, config)).findLast(Boolean);
  if (!hook) problems.push(`${join(home, "config.toml")}: has no Stop hook of ours: ${REMEDY}`);
  // A project's command is not run before Codex has had it reviewed. The PATH here need not be Codex's.
  else if (dirname(hook.file) === home && !runs(hook.command)) {
    warnings.push(`${hook.file}: the Stop hook \`${hook.command}\` does not run from here: ${REMEDY}`);
  }
  for (const { config } of layers) {
    const off = hookSwitchedOff(config.value, hook);
    if (off) problems.push(`${config.path}: ${off.join(".")} is false, so Codex would not run the Stop hook`);
  }

  const unread = protocol && [protocol, ...protocolFiles(protocol)].find((path) => !existsSync(path));
  if (unread)
    problems.push(`${unread}: does not exist: --protocol or PROTOCOL_SOURCE names the folder that holds sources/loop/`);
  if (!protocol)
    warnings.push(
      "PROTOCOL_SOURCE is not set, so the protocol's folder was not checked, and the root must expand it itself",
    );
  return { problems, warnings };
}

/** The `.codex` folders from here up to the repository's top, nearest first. */
function projectFolders(cwd: string): string[] {
  const folders: string[] = [];
  for (let at = cwd; at !== dirname(at); at = dirname(at)) {
    folders.push(join(at, ".codex"));
    if (existsSync(join(at, ".git"))) return folders;
  }
  return folders.slice(0, 1);
}
