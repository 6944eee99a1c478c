import type { Blockers, Decoder, ProtocolName, Question } from "../../protocols/index.js";
import type { Scope } from "../scope.js";
import type { Exchange, Transport, Writer } from "./transport.js";

/** How long a silent peer holds back the next step. A local server that is not waiting for something takes far less. */
export const PATIENCE_MS = 600;
/** The same, where silence is usual. */
export const PAUSE_MS = 25;

/** A connection, as those see it who ask whether something is about to come on it. */
export interface WatchedConnection {
  readonly transport: Transport;
  readonly decoder: Decoder;
  readonly server: Server;
  readonly owed: readonly Exchange[];
  /** Whoever last opened it or wrote to it. */
  readonly writer: Writer;
  /** When bytes last passed, on the clock of `listeningTime`. */
  readonly activeAt: number;
  /** Whose turn it is to speak, where no request says: after it opens, after a prompt, or after a one-way write. */
  readonly expects: "anyone" | "client" | "server" | undefined;
  /** The client's end has been sent, and the server's has yet to come. */
  readonly isClosing: boolean;
  /** Who began the transaction that is open. */
  transactionOwner: Scope | undefined;
  readonly protocol: ProtocolName | undefined;
  /** Whether the server may speak unasked. */
  readonly listens: boolean;
  readonly isAsking: boolean;
  /** Whether requests of the client's have yet to be sent. */
  readonly holdsRequests: boolean;
  /** The server has run its request, and we hold the bytes that commit it. */
  readonly awaitsCommit: boolean;
  /** Nothing is held, and the server owes nothing but events. */
  readonly isIdle: boolean;
  /** Which side has begun a message that we hold, and not finished it. */
  readonly unfinished: "client" | "server" | undefined;
  readonly isStreaming: boolean;
  /** Lets go of the start of a message whose rest is long in coming. The other side may be waiting for it. */
  stopWaitingFor(side: "client" | "server"): void;
  /** Sends a request of our own, if the client cannot tell. `hear` gets null if it was refused. */
  ask(question: Question, hear?: (blockers: Blockers | null) => void): boolean;
  /** Lets go of the replies to its chatter. Says whether it held any. */
  passChatter(): boolean;
  /** Lets go of all that a run holds. */
  release(): void;
  flush(): void;
}

/** The open connections to one address. */
export class Server {
  readonly connections = new Set<WatchedConnection>();
  /** Rises with whatever may wake a request that waits there, or cause a push. */
  version = 0;
  /** When a client last wrote to it, on the clock of `listeningTime`. */
  activeAt = -Infinity;
  /** It has left a write or a new connection without a word, so its silence is not waited out again. */
  isTerse = false;
  /** It refuses our questions, or its clients could tell that we asked. */
  mayAsk = true;
}

/** Connections outlive runs, and so do these. */
const servers = new Map<string, Server>();
export const connections = new Set<WatchedConnection>();

export function join(connection: WatchedConnection, address: string): Server {
  const server = servers.get(address) ?? servers.set(address, new Server()).get(address)!;
  server.connections.add(connection);
  connections.add(connection);
  return server;
}

export function leave(connection: WatchedConnection, address: string): void {
  const { server } = connection;
  if (!server.connections.delete(connection)) return;
  connections.delete(connection);
  server.version++;
  if (server.connections.size === 0 && !server.isTerse && server.mayAsk) servers.delete(address);
}
