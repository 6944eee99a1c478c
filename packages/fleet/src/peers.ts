import { createRequire } from "node:module";
import type * as BullMq from "bullmq";
import type { Redis } from "ioredis";
import { optionalPackage } from "#project";

export interface Peers {
  bullmq: typeof BullMq;
  Redis: typeof Redis;
}

/** Loads the optional packages, each from the first of the folders that can see it. */
export function loadPeers(folders: readonly string[]): Peers {
  const load = (name: "bullmq" | "ioredis"): unknown =>
    createRequire(import.meta.url)(optionalPackage(name, "--queue", folders));
  return { bullmq: load("bullmq") as Peers["bullmq"], Redis: load("ioredis") as Peers["Redis"] };
}
