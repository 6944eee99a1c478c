/** The probe command that suits a project, for `init` to offer. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parsedJson } from "./requests/json-path.js";

const FRAMEWORK =
  /^(?:express|fastify|koa|hono|restify|polka|h3|next|nuxt|sails|@(?:nestjs|adonisjs)\/core|@hapi\/hapi|@feathersjs\/feathers|@apollo\/server)$/;
const STORES: [clients: RegExp, flag: string][] = [
  [/^(?:pg|postgres|pg-promise|slonik|@prisma\/client|@mikro-orm\/postgresql)$/, "DATABASE_URL=postgres"],
  [/^(?:redis|ioredis|bullmq|bull)$/, "REDIS_URL=redis"],
];
const ENTRIES = ["server", "app", "index", "main"].flatMap((name) => [`${name}.js`, `${name}.mjs`, `src/${name}.js`]);

interface Manifest {
  dependencies?: object;
  scripts?: { start?: unknown };
}

/** `undefined` if the project does not look like a service. */
export function offerFor(root: string): { command: string[]; hasRequests: boolean } | undefined {
  const textOf = (name: string): string => new TextDecoder().decode(readFileSync(join(root, name)));
  const { dependencies, scripts } = Object(parsedJson(textOf("package.json"))) as Manifest;
  const names = Object.keys(dependencies ?? {});
  const entry = ENTRIES.find((name) => existsSync(join(root, name)) && /\.listen\(|\bserve\(/.test(textOf(name)));
  if (!entry && !names.some((name) => FRAMEWORK.test(name))) return undefined;

  const requests = readdirSync(root).find((name) => /\.(?:http|rest|har)$/i.test(name));
  const stores = STORES.filter(([clients]) => names.some((name) => clients.test(name))).map(([, flag]) => flag);
  const flags = (stores.length > 0 ? stores : ["DATA_DIR=files"]).flatMap((flag) => ["--store", flag]);
  const start = scripts?.start ? ["npm", "start"] : ["node", entry ?? "server.js"];
  return {
    command: ["npx", "inquest", "probe", requests ?? "requests.http", ...flags, "--", ...start],
    hasRequests: !!requests,
  };
}
