import type { Connection } from "./connection.js";

/** How long a silent peer holds back the next step. A local server that is not waiting for something takes far less. */
export const PATIENCE_MS = 600;
/** The same, where silence is usual. */
export const PAUSE_MS = 25;

/** The open connections to one address. */
export class Server {
  readonly connections = new Set<Connection>();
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
export const connections = new Set<Connection>();

export function join(connection: Connection, address: string): Server {
  const server = servers.get(address) ?? servers.set(address, new Server()).get(address)!;
  server.connections.add(connection);
  connections.add(connection);
  return server;
}

export function leave(connection: Connection, address: string): void {
  const { server } = connection;
  if (!server.connections.delete(connection)) return;
  connections.delete(connection);
  server.version++;
  if (server.connections.size === 0 && !server.isTerse && server.mayAsk) servers.delete(address);
}
