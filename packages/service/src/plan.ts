import type { Command, Environment } from "./programs.js";
import type { StoreKind } from "./stores/store.js";

export type StorePlan = { variable: string } & (
  | { kind: Exclude<StoreKind, "files">; source?: URL }
  | { kind: "files"; source?: string }
);

/** Checked options: all that decides whether two scenarios can share a service's processes. */
export interface Plan {
  name: string;
  command: Command;
  stores: StorePlan[];
  replicas: number;
  env: Environment | ((stores: Record<string, string>) => Environment) | undefined;
  cwd: string;
  ready: string | undefined;
  prepare: Command | undefined;
  allow: string[];
}
