/** Real programs that never outlive their run. */
export type { Exit, Process, Readiness, SpawnOptions } from "#drivers";
export { freePort, spawn } from "#drivers";
