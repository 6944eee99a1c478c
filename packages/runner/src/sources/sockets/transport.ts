/** What carries a connection's bytes, and who sends them. */
import type { Request, WireCall } from "../../protocols/index.js";
import type { Scope } from "../scope.js";
import type { RecordedCall } from "./recorded-call.js";

export interface Transport {
  /** The server's address. Connections with the same one are asked about one another. */
  server: string;
  /** `owner` is whose request it is. */
  toServer(bytes: Buffer, owner: Scope | undefined): void;
  toClient(bytes: Buffer): void;
  endServer(): void;
  endClient(): void;
  /** Closes both sides at once. The client gets this error. */
  reset(error: Error): void;
  /** Hears of each request that is no chatter, whether or not it is a step. */
  onCall?(call: WireCall): void;
  /** For a server in this process: whether either side has yet to read what the other wrote. */
  isInFlight?(): boolean | undefined;
  /** Whether it may keep the process alive. */
  keepAlive?(may: boolean): void;
}

/** Who wrote some bytes. */
export interface Writer {
  /** Its requests are steps where I/O in this scope is, and are waited for elsewhere. With none they are unseen. */
  scope: Scope | undefined;
  source?: (() => string | undefined) | undefined;
  /** The client runs in real time, as Node's `fetch` does, and so must its callbacks. */
  isReal?: boolean | undefined;
}

/** A request that has been sent and awaits its reply. */
export interface Exchange extends Writer {
  request: Request;
  recorded: RecordedCall | undefined;
}
