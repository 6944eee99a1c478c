/** Connections that carry one exchange at a time, so that what crosses a socket is known to be that exchange's. */
import { subscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";
import { buildConnector, Client } from "undici";

export type Connector = buildConnector.connector;

export interface Connection {
  readonly client: Client;
  socket: Socket | undefined;
  /** Hears the request's head as it is written. Before that, a failure provably had no effect. */
  onSend: ((head: string) => void) | undefined;
}

const bySocket = new WeakMap<Socket, Connection>();

subscribe("undici:client:sendHeaders", (message) => {
  const { socket, headers } = message as { socket: Socket; headers: string };
  bySocket.get(socket)?.onSend?.(headers);
});

/** The connections to one origin. Use it outside any run's scope: undici's timers must be real. */
export class Connections {
  readonly #idle: Connection[] = [];

  constructor(
    private readonly origin: string,
    private readonly connect: Connector = buildConnector({}),
    private readonly settings: Client.Options = {},
  ) {}

  take(): Connection {
    return this.#idle.pop() ?? this.#open();
  }

  /** Takes back a connection whose exchange ended in good order. */
  giveBack(connection: Connection): void {
    connection.onSend = undefined;
    this.#idle.push(connection);
  }

  close(): void {
    for (const { client } of this.#idle.splice(0)) void client.destroy();
  }

  #open(): Connection {
    const connect: Connector = (options, done) =>
      this.connect(options, (...result) => {
        const [, socket] = result;
        if (socket) bySocket.set((connection.socket = socket), connection);
        done(...result);
      });
    // The run's timeout and the caller's signal are the only clocks.
    const client = new Client(this.origin, {
      ...this.settings,
      connect,
      headersTimeout: 0,
      bodyTimeout: 0,
      allowH2: false,
    });
    const connection: Connection = { client, socket: undefined, onSend: undefined };
    return connection;
  }
}
