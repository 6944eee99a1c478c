export type { Column, StoreKind, Table } from "./stores/store.js";
