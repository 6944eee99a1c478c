import { createRequire } from "node:module";
import { join } from "node:path";
import type * as BullMq from "bullmq";
import type { Redis } from "ioredis";
import { BadInput } from "#evidence";

export interface Peers {
  bullmq: typeof BullMq;
  Redis: typeof Redis;
}

/** Loads the optional packages, each from the first of the folders that can see it. */
export function loadPeers(folders: readonly string[]): Peers {
  const loaders = folders.map((folder) => createRequire(join(folder, "package.json")));
  const loaderOf = (name: string): NodeJS.Require | undefined => loaders.find((each) => canSee(each, name));
  const missing = ["bullmq", "ioredis"].filter((name) => !loaderOf(name));
  if (missing.length > 0) {
    const are = missing.length === 1 ? "is" : "are";
    throw new BadInput(
      `--queue needs ${missing.join(" and ")}, which ${are} not installed: npm install --save-dev bullmq@6 ioredis`,
    );
  }
  return {
    bullmq: loaderOf("bullmq")!("bullmq") as Peers["bullmq"],
    Redis: loaderOf("ioredis")!("ioredis") as Peers["Redis"],
  };
}

function canSee(loader: NodeJS.Require, name: string): boolean {
  try {
    loader.resolve(name);
    return true;
  } catch {
    return false;
  }
}
