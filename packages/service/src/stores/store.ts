/** What every kind of store can do. All of it runs in real time, outside any run. */

export type StoreKind = "postgres" | "redis" | "files";

export interface Column {
  name: string;
  type: string;
  /** A sequence numbers it, so its values depend on the order of the inserts. */
  sequence: boolean;
  /** It is part of the primary key. */
  key: boolean;
}

/** A table of a database, the keys of a Redis, or the files of a folder. */
export interface Table {
  /** The environment variable that names its store. */
  store: string;
  kind: StoreKind;
  name: string;
  columns: Column[];
  rows: Record<string, unknown>[];
}

export interface ContentsOptions {
  /** Leaves out the tables of a database that nothing has written since the service started. */
  written?: boolean;
}

/** A throwaway store. `State` is whatever it needs to return to an earlier moment. */
export interface Store<State = unknown> {
  readonly kind: StoreKind;
  /** A server's port, or a folder's path. */
  readonly location: number | string;
  /** The value of its environment variable, for a client that reaches it at this location. */
  address(location: number | string): string;
  /** Keeps the present state. Writes are tracked from the first checkpoint on. */
  checkpoint(): Promise<State>;
  restore(state: State): Promise<void>;
  contents(options: ContentsOptions): Promise<Omit<Table, "store" | "kind">[]>;
  close(): Promise<void>;
}

export const column = (name: string, type: string, key = false): Column => ({ name, type, sequence: false, key });
