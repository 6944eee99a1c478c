import type { Failure, Held, Origin, Report, Settings } from "./messages.js";
import type { Owner } from "./owners.js";
import type { Work } from "./work.js";

export type News = Pick<Report, "writes" | "held" | "cleared" | "performed" | "synchronous" | "refused">;
export type Unnumbered<T> = T extends unknown ? Omit<T, "id"> : never;

/** What the patches of sockets, timers, files and jobs share. */
export interface ProcessState {
  readonly settings: Settings;
  /** Counts the `begin` orders. Before the first, the service is starting and nothing is held. */
  readonly round: number;
  /** What the next report will tell. */
  readonly news: News;
  readonly work: Work;
  /** A process or thread that neither listens nor uses a store, such as a logger's, keeps its own time. */
  readonly holdsJobs: boolean;
  /** Whether this is a request of the present round. */
  serves(owner: Owner | undefined): owner is Owner;
  /** From now on Inquest waits for this process. */
  join(): void;
  /** Whose work the running code is. Code that began in an earlier round, such as a queue's loop, has no owner. */
  origin(hasClient?: boolean): Origin;
  /** Tells Inquest of something that waits for its word, and returns its number. */
  hold(held: Unnumbered<Held>, release: (failure?: Failure) => void, perform?: () => void): number;
  clear(id: number): void;
  refuse(address: string): void;
}
