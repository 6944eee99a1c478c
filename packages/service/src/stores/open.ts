import type { StorePlan } from "../plan.js";
import type { Programs } from "../programs.js";
import { openFolder } from "./folder.js";
import { openMongo } from "./mongodb.js";
import { openMysql } from "./mysql.js";
import { openPostgres } from "./postgres.js";
import { openRedis } from "./redis.js";
import type { Store } from "./store.js";

const SERVERS = { postgres: openPostgres, redis: openRedis, mysql: openMysql, mongodb: openMongo };

export const openStore = async (programs: Programs, { variable, kind, source }: StorePlan): Promise<Store> =>
  kind === "files" ? openFolder(programs, variable, source) : SERVERS[kind](programs, variable, source);
