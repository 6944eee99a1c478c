/** Stands between a service and one store's server, and hands each request to the wire's core with its owner. */
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { LOOPBACK } from "#drivers";
import type { Access } from "#runner";
import type { Activity } from "./activity.js";
import { linkOf, type Origin } from "./agent/messages.js";
import { Connection } from "./interim.js";

export interface ProxyUser {
  /** Whether requests may be steps now, so that bytes must wait until their owner is known. */
  readonly schedules: boolean;
  pass(connection: Connection, bytes: Buffer, origin: Origin): void;
  touched(access: readonly Access[]): void;
}

export class StoreProxy {
  readonly #server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => this.#accept(client));
  readonly #connections = new Set<Connection>();

  constructor(
    readonly port: number,
    private readonly storePort: number,
    private readonly activity: Activity,
    private readonly user: ProxyUser,
  ) {}

  async listen(): Promise<void> {
    this.activity.ports.push(this.port);
    await once(this.#server.listen(this.port, LOOPBACK).unref(), "listening");
  }

  /** No request is held, and no reply is owed. */
  get isIdle(): boolean {
    return [...this.#connections].every((connection) => connection.isIdle);
  }

  close(): void {
    this.#server.close();
  }

  #accept(client: Socket): void {
    const { activity, user } = this;
    const server = connect({ host: LOOPBACK, port: this.storePort, noDelay: true, allowHalfOpen: true });
    const reset = (): void => void [client.destroy(), server.destroy()];
    const connection = new Connection({
      server: `${LOOPBACK}:${this.storePort}`,
      toServer: (bytes) => void server.write(bytes),
      toClient: (bytes) => void client.write(bytes),
      endServer: () => void server.end(),
      endClient: () => void client.end(),
      reset,
      onCall: ({ access }) => user.touched(access),
    });
    this.#connections.add(connection);
    const link = activity.add(linkOf(client.remotePort, this.port), client);
    let waiting: Buffer = Buffer.alloc(0);
    let passed = 0;

    const pass = (hasEnded = false): void => {
      for (;;) {
        while (link.writes[0] && link.writes[0].end <= passed) link.writes.shift();
        const [write] = link.writes;
        const mayLearnOwner = link.far !== undefined || (activity.hasAgents && link.sleptAt === undefined);
        if (waiting.length === 0 || (!write && mayLearnOwner && user.schedules && !hasEnded)) return;
        const bytes = write ? waiting.subarray(0, write.end - passed) : waiting;
        waiting = waiting.subarray(bytes.length);
        passed += bytes.length;
        user.pass(connection, bytes, write ?? {});
      }
    };
    link.onNews = pass;
    client.on("data", (chunk: Buffer) => {
      waiting = waiting.length > 0 ? Buffer.concat([waiting, chunk]) : chunk;
      pass();
      activity.changed();
    });
    client.on("end", () => {
      pass(true);
      connection.clientEnded();
    });
    server.on("data", (chunk: Buffer) => {
      connection.fromServer(chunk);
      activity.changed();
    });
    server.on("end", () => connection.serverEnded());
    for (const socket of [client, server]) socket.unref().on("error", reset);
    client.on("close", () => {
      server.destroy();
      connection.closed();
      this.#connections.delete(connection);
      activity.changed();
    });
  }
}
