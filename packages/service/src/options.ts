/** What `service()` is told, and the check of it. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { BadInput, checkOptionNames } from "#evidence";
import type { PlainService } from "./plain.js";
import type { Plan, StorePlan } from "./plan.js";
import type { Command, Environment } from "./programs.js";
import type { StoreKind } from "./stores/store.js";

export interface ServiceOptions<Prepared = unknown> {
  /** The program and its arguments. It must listen on `PORT`. */
  command: Command;
  /**
   * An environment variable for each store. `postgres`, `mysql`, `mongodb`, `redis` or `files` gives a new, empty one.
   * A URL or a folder is copied, and never written.
   */
  stores: Record<string, string>;
  /** Processes that share the stores: by default 1. */
  replicas?: number | undefined;
  /** Added to this process's environment. A function is given the stores' variables, to derive others from. */
  env?: Environment | ((stores: Record<string, string>) => Environment) | undefined;
  cwd?: string | URL | undefined;
  /** A path that answers with a status below 500 once it is up. By default the port must accept. */
  ready?: string | undefined;
  /**
   * A command to run before it starts, or a function that gets the running service and is not called again for each
   * run. Every run starts from the state that it leaves.
   */
  prepare?: Command | ((service: PlainService) => Prepared | PromiseLike<Prepared>) | undefined;
  /** Other hosts that it may reach, such as `localhost:9000`. Any other connection is refused. */
  allow?: readonly string[] | undefined;
}

const OPTIONS = "command stores replicas env cwd ready prepare allow".split(" ");
const MOST_REPLICAS = 16;
const SCHEMES: Record<string, Exclude<StoreKind, "files">> = {
  postgres: "postgres",
  postgresql: "postgres",
  redis: "redis",
  rediss: "redis",
  mysql: "mysql",
  mongodb: "mongodb",
  "mongodb+srv": "mongodb",
};

const isTexts = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((each) => typeof each === "string");
const isCommand = (value: unknown): value is Command => isTexts(value) && Boolean(value[0]);
const isRecord = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isFolder = (path: string): boolean => {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
};

export function planOf(name: string, options: ServiceOptions): Plan {
  if (typeof name !== "string" || name === "")
    throw new BadInput("service() needs the world, a name and options, in that order");
  const owner = `service("${name}")`;
  function need(holds: unknown, what: string): asserts holds {
    if (!holds) throw new BadInput(`${owner}: ${what}`);
  }
  checkOptionNames(owner, options, OPTIONS);
  const { command, stores, replicas = 1, env, cwd: folder = ".", ready, prepare, allow = [] } = options;
  need(isCommand(command), 'command must be a list, such as ["node", "server.js"]');
  need(
    isRecord(stores) && Object.keys(stores).length > 0,
    'stores must name at least one, such as { DATABASE_URL: "postgres" }',
  );
  need(
    Number.isInteger(replicas) && replicas >= 1 && replicas <= MOST_REPLICAS,
    `replicas must be a whole number from 1 to ${MOST_REPLICAS}`,
  );
  need(env === undefined || typeof env === "function" || isRecord(env), "env must be an object or a function");
  need(typeof folder === "string" || folder instanceof URL, "cwd must be a path");
  const cwd = resolve(folder instanceof URL ? fileURLToPath(folder) : folder);
  need(isFolder(cwd), `cwd: ${cwd} is no folder`);
  need(
    ready === undefined || (typeof ready === "string" && ready.startsWith("/")),
    'ready must be a path, such as "/health"',
  );
  need(
    prepare === undefined || typeof prepare === "function" || isCommand(prepare),
    'prepare must be a function or a list, such as ["npm", "run", "migrate"]',
  );
  need(isTexts(allow), 'allow must be a list of hosts, such as ["localhost:9000"]');

  const storeOf = ([variable, value]: [string, unknown]): StorePlan => {
    need(/^[a-z_]\w*$/i.test(variable) && variable !== "PORT", `"${variable}" cannot be a store's variable`);
    const choices = `${variable} must be postgres, mysql, mongodb, redis, files, a URL of one of those servers, or a folder`;
    need(typeof value === "string" && value.trim() !== "", choices);
    const word = value.trim().toLowerCase();
    if (word === "files") return { variable, kind: "files" };
    if (Object.hasOwn(SCHEMES, word)) return { variable, kind: SCHEMES[word]! };
    const scheme = /^([a-z][\w+.-]+):\/\//.exec(word)?.[1];
    if (scheme === undefined) {
      // What is not a folder may be a connection string, with its password.
      need(isFolder(resolve(cwd, value)), /[=@]/.test(value) ? choices : `${choices}: ${resolve(cwd, value)} is none`);
      return { variable, kind: "files", source: resolve(cwd, value) };
    }
    need(Object.hasOwn(SCHEMES, scheme), `${choices}, and is a ${scheme} URL`);
    need(URL.canParse(value), `${variable} is not a valid URL: are the signs in its password percent-encoded?`);
    return { variable, kind: SCHEMES[scheme]!, source: new URL(value) };
  };

  const hostOf = (entry: string): string => {
    if (entry.startsWith("/")) return entry;
    const hasScheme = entry.includes("://");
    const text = hasScheme ? entry : `tcp://${entry}`;
    need(URL.canParse(text) && !entry.includes("*"), `allow: "${entry}" is not a host, with a port or without`);
    const { host, port, protocol } = new URL(text);
    const usual = port ? undefined : { "http:": 80, "https:": 443 }[protocol];
    return (usual ? `${host}:${usual}` : host).toLowerCase();
  };

  return {
    name,
    command,
    stores: Object.entries(stores).map(storeOf),
    replicas,
    env,
    cwd,
    ready,
    prepare: typeof prepare === "function" ? undefined : prepare,
    allow: allow.map(hostOf),
  };
}
