/** What every kind of store can do. All of it runs in real time, outside any run. */

export type StoreKind = "postgres" | "mysql" | "mongodb" | "redis" | "files";

export interface Column {
  name: string;
  type: string;
  /** A sequence numbers it, so its values depend on the order of the inserts. */
  sequence: boolean;
  /** It is part of the primary key. */
  key: boolean;
  /** The table that a foreign key on it points to. */
  references?: string;
}

/** A table or a collection of a database, the keys of a Redis, or the files of a folder. */
export interface Table {
  /** The environment variable that names its store. */
  store: string;
  kind: StoreKind;
  name: string;
  columns: Column[];
  rows: Record<string, unknown>[];
}

export interface ContentsOptions {
  /** Leaves out the PostgreSQL tables that nothing has written since the service started. */
  written?: boolean;
}

/** A throwaway store. `State` is whatever it needs to return to an earlier moment. */
export interface Store<State = unknown> {
  readonly kind: StoreKind;
  /** A server's loopback port, or none for a folder. */
  readonly port?: number;
  /** The value of its environment variable, for a client that reaches a server through this port. */
  address(port?: number): string;
  /** Keeps the state in which the service is first started. Nothing may be connected. */
  keepOrigin(): Promise<void>;
  /** Returns to that state, and forgets every checkpoint. The service has been stopped. */
  renew(): Promise<void>;
  /** Keeps the present state. */
  checkpoint(): Promise<State>;
  /** Returns to a checkpoint under a running service, or says false if only `renew` can undo what it did. */
  restore(state: State): Promise<boolean>;
  skipSequences?(): Promise<void>;
  contents(options: ContentsOptions): Promise<Omit<Table, "store" | "kind">[]>;
}

export const column = (name: string, type: string, key = false): Column => ({ name, type, sequence: false, key });

/** The ids whose parts differ between two states. */
export const differingIds = <Part>(a: Map<string, Part>, b: Map<string, Part>): string[] =>
  a === b ? [] : [...a.keys(), ...b.keys()].filter((id) => a.get(id) !== b.get(id));
