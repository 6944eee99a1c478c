import type { Access, Connection, Scope } from "#runner";
import type { Remote } from "./activity.js";
import type { Held, Origin, Report } from "./agent/messages.js";
import type { Program } from "./programs.js";

export interface StoreAccess extends Access {
  store: string;
}

/** Who decides on the service's traffic while a run is under way. With none, everything passes. */
export interface Scheduling {
  /** The scope in which connections to the stores open. */
  readonly opener: Scope;
  /** Takes what the service has written to a store. */
  pass(connection: Connection, bytes: Buffer, origin: Origin): void;
  /** Hears that a reply is being passed on, in the scope of its request. */
  woke(): void;
  /** Says whether it takes charge. */
  hold(held: Held, remote: Remote): boolean;
  hear(report: Report, remote: Remote): void;
  touched(access: StoreAccess, subject?: string): void;
  /** The service may have become quiet. */
  changed(): void;
  lost(remote: Remote): void;
  ended(program: Program): void;
}
