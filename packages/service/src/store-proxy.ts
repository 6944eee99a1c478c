/** Stands between a service and one store's server, and hands each request to the wire's core with its owner. */
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { LOOPBACK } from "#drivers";
import { Connection, outside, type Transport, unwatched, type WireCall } from "#runner";
import type { Activity } from "./activity.js";
import { BACKGROUND, linkOf } from "./agent/messages.js";
import type { Scheduling } from "./scheduling.js";

export interface ProxyUser {
  /** With none, everything passes. */
  readonly scheduling: Pick<Scheduling, "opener" | "pass" | "woke"> | undefined;
  /** Hears of each statement but those of the service's own jobs. */
  onCall(call: WireCall): void;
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
    const server = unwatched(connect({ host: LOOPBACK, port: this.storePort, noDelay: true, allowHalfOpen: true }));
    const reset = (): void => outside(() => void [client.destroy(), server.destroy()]);
    let isJob = false;
    const transport: Transport = {
      server: `${LOOPBACK}:${this.storePort}`,
      toServer: (bytes) => outside(() => void server.write(bytes)),
      toClient(bytes) {
        user.scheduling?.woke();
        outside(() => client.write(bytes));
      },
      endServer: () => outside(() => void server.end()),
      endClient: () => outside(() => void client.end()),
      reset,
      onCall: (call) => void (isJob || user.onCall(call)),
    };
    const connection = new Connection(transport, { scope: user.scheduling?.opener });
    this.#connections.add(connection);
    const link = activity.add(linkOf(client.remotePort, this.port), client);
    let waiting: Buffer = Buffer.alloc(0);
    let passed = 0;

    const pass = (hasEnded = false): void => {
      for (;;) {
        while (link.writes[0] && link.writes[0].end <= passed) link.writes.shift();
        const [write] = link.writes;
        const mayLearnOwner = link.far !== undefined || (activity.hasAgents && link.sleptAt === undefined);
        if (waiting.length === 0 || (!write && mayLearnOwner && !hasEnded)) return;
        const bytes = write ? waiting.subarray(0, write.end - passed) : waiting;
        waiting = waiting.subarray(bytes.length);
        passed += bytes.length;
        isJob = write?.owner === BACKGROUND;
        if (user.scheduling) user.scheduling.pass(connection, bytes, write ?? {});
        else connection.fromClient(bytes, undefined);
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
