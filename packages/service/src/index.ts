export type { Checkpoint } from "./deployment.js";
export type { ServiceOptions } from "./options.js";
export type { PlainService, Replica } from "./plain.js";
export type { StoreAccess } from "./scheduling.js";
export { type Service, service } from "./service.js";
export type { Column, ContentsOptions, StoreKind, Table } from "./stores/store.js";
