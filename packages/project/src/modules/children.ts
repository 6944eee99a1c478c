/** Has every Node process and thread that this one starts, directly or not, import a module first. */
import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { Script } from "node:vm";
import threads, { type WorkerOptions } from "node:worker_threads";

type Options = { env?: NodeJS.ProcessEnv };

let preload: (() => string | undefined) | undefined;

/** `url` is asked at each start. While it gives `undefined`, children start as they were meant to. */
export function preloadInChildren(url: () => string | undefined): void {
  if (!preload) patch();
  preload = url;
}

/** Ours goes first, so that it lies beneath any compiler, such as tsx, and that is given the changed text. */
function withPreload(nodeOptions = "", url: string): string {
  const flag = `--import="${url}"`;
  return nodeOptions.includes(flag) ? nodeOptions : `${flag} ${nodeOptions}`.trimEnd();
}

const envWith = (env: NodeJS.ProcessEnv | undefined, url: string): NodeJS.ProcessEnv => ({
  ...(env ?? process.env),
  NODE_OPTIONS: withPreload((env ?? process.env)["NODE_OPTIONS"], url),
});

/** Setting `process.env` would not do, since a child may be given an environment of its own. */
function patch(): void {
  // Every asynchronous way to start a process ends in this method.
  const prototype = childProcess.ChildProcess.prototype as unknown as { spawn(options: { envPairs: string[] }): void };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const url = preload!();
    if (url === undefined) return spawn.call(this, options);
    const key = "NODE_OPTIONS=";
    const given = options.envPairs.find((pair) => pair.startsWith(key));
    const others = options.envPairs.filter((pair) => pair !== given);
    return spawn.call(this, { ...options, envPairs: [...others, key + withPreload(given?.slice(key.length), url)] });
  };

  for (const name of ["spawnSync", "execSync", "execFileSync"] as const) {
    const start = childProcess[name] as (...args: unknown[]) => unknown;
    Reflect.set(childProcess, name, (command: string, ...rest: unknown[]) => {
      const url = preload!();
      if (url === undefined) return start(command, ...rest);
      const options = rest.find((each) => each && typeof each === "object" && !Array.isArray(each)) as Options;
      return start(command, ...rest.filter(Array.isArray), { ...options, env: envWith(options?.env, url) });
    });
  }

  threads.Worker = new Proxy(threads.Worker, {
    construct(Thread, [file, options = {}]: [string | URL, WorkerOptions?], newTarget) {
      const url = preload!();
      return Reflect.construct(Thread, url === undefined ? [file, options] : threadWith(file, options, url), newTarget);
    },
  });
  syncBuiltinESMExports();
}

function threadWith(file: string | URL, options: WorkerOptions, url: string): [string | URL, WorkerOptions] {
  const { env, execArgv = [] } = options;
  // Node ignores `--import` for a thread that is made from a script's text.
  if (options.eval && isScript(file as string))
    return [`import(${JSON.stringify(url)}).then(() => eval(${JSON.stringify(file)}))`, options];
  if (env !== threads.SHARE_ENV) return [file, { ...options, env: envWith(env as Options["env"], url) }];
  return [file, { ...options, execArgv: ["--import", url, ...execArgv] }];
}

function isScript(code: string): boolean {
  try {
    return Boolean(new Script(code));
  } catch {
    return false;
  }
}
