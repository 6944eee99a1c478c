/** The sockets of a proxy. Everything here is in real time. */
import { once } from "node:events";
import { type AddressInfo, createServer, Socket } from "node:net";
import { LOOPBACK } from "../process/ports.js";
import { Pipe, reset, type Weather } from "./pipe.js";

/** `upstream` is from the client to the server. */
export const DIRECTIONS = ["upstream", "downstream"] as const;
export type Direction = (typeof DIRECTIONS)[number];

export interface Address {
  host: string;
  port: number;
}

interface Connection {
  /** The client's name, once it is known. */
  client: string | undefined;
  near: Socket;
  far: Socket;
  pipes: Pipe[];
  isDialled: boolean;
}

const CLEAR: Weather = { delay: 0, dropping: false, parted: false };
const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true };

/** In its methods, a `client` that is `undefined` stands for all of them. */
export class Relay {
  readonly #server = createServer(SOCKET_OPTIONS, (socket) => this.#accept(socket));
  readonly #connections = new Set<Connection>();
  readonly #weather = new Map<string | undefined, Record<Direction, Weather>>();

  constructor(
    private readonly target: Address,
    private readonly onTraffic: () => void,
    private readonly identify: ((bytes: Buffer) => string | undefined) | undefined,
  ) {}

  /** Resolves with its port. */
  async listen(): Promise<number> {
    await once(this.#server.listen(0, LOOPBACK), "listening");
    return (this.#server.unref().address() as AddressInfo).port;
  }

  change(client: string | undefined, directions: readonly Direction[], change: Partial<Weather>): void {
    const weather = this.#weather.get(client) ?? { upstream: CLEAR, downstream: CLEAR };
    for (const direction of directions) weather[direction] = { ...weather[direction], ...change };
    this.#weather.set(client, weather);
    for (const connection of this.#of(client)) this.#advance(connection);
  }

  /** A connection that lost bytes cannot go on, so it is reset. */
  heal(client: string | undefined): void {
    if (client === undefined) this.#weather.clear();
    else this.#weather.delete(client);
    for (const connection of this.#of(client)) {
      const isBroken = connection.pipes.some(({ hasLost }) => hasLost);
      if (isBroken && !DIRECTIONS.some((way) => this.#weatherOf(connection, way).dropping)) this.#cut(connection);
      else this.#advance(connection);
    }
  }

  reset(client: string | undefined): void {
    for (const connection of this.#of(client)) this.#cut(connection);
  }

  /** Clients see an orderly close: they may outlive the proxy, and have no handler for an error. */
  close(): void {
    this.#server.close();
    for (const { near, far } of this.#connections) for (const socket of [near, far]) socket.destroy();
  }

  #accept(near: Socket): void {
    const far = new Socket({ allowHalfOpen: true });
    const connection: Connection = { client: undefined, near, far, pipes: [], isDialled: false };
    near.on("data", (bytes: Buffer) => {
      this.onTraffic();
      connection.client ??= this.identify?.(bytes);
    });
    far.on("data", this.onTraffic);
    for (const socket of [near, far])
      socket.on("close", () => near.destroyed && far.destroyed && this.#connections.delete(connection));
    connection.pipes.push(
      new Pipe(near, far, () => this.#weatherOf(connection, "upstream")),
      new Pipe(far, near, () => this.#weatherOf(connection, "downstream")),
    );
    this.#connections.add(connection);
    this.onTraffic();
    this.#advance(connection);
  }

  #advance(connection: Connection): void {
    if (!connection.isDialled && !this.#weatherOf(connection, "upstream").parted) {
      connection.isDialled = true;
      connection.far.connect({ ...this.target, noDelay: true });
    }
    for (const pipe of connection.pipes) pipe.pump();
  }

  #cut(connection: Connection): void {
    this.#connections.delete(connection);
    reset(connection.near);
    reset(connection.far);
  }

  #of(client: string | undefined): Connection[] {
    return [...this.#connections].filter((each) => client === undefined || each.client === client);
  }

  #weatherOf({ client }: Connection, direction: Direction): Weather {
    const general = this.#weather.get(undefined)?.[direction] ?? CLEAR;
    const own = client === undefined ? undefined : this.#weather.get(client)?.[direction];
    if (!own) return general;
    return {
      delay: general.delay + own.delay,
      dropping: general.dropping || own.dropping,
      parted: general.parted || own.parted,
    };
  }
}
