/** Our connections to one replica. Their bytes count towards the service's quiet. */
import { connect, type Socket } from "node:net";
import { Connections, LOOPBACK } from "#drivers";
import { unwatched } from "#runner";
import type { Activity } from "./activity.js";
import { linkOf, requestOf } from "./agent/messages.js";

export class Client {
  readonly url: string;
  readonly connections: Connections;
  /** How many requests each connection has carried. */
  readonly #counts = new WeakMap<Socket, number>();

  constructor(
    readonly port: number,
    activity: Activity,
  ) {
    this.url = `http://${LOOPBACK}:${port}`;
    this.connections = new Connections(this.url, (_options, done) => {
      const failed = (error: Error): void => done(error, null);
      const socket = connect({ host: LOOPBACK, port, noDelay: true }, () => {
        activity.add(linkOf(socket.localPort, port), socket.off("error", failed));
        done(null, socket);
      });
      unwatched(socket).on("error", failed);
    });
  }

  /** Call it as each request is written. It returns the name by which the service's agent will know it. */
  sent(socket: Socket): string {
    const nth = (this.#counts.get(socket) ?? 0) + 1;
    this.#counts.set(socket, nth);
    return requestOf(linkOf(socket.localPort, socket.remotePort), nth);
  }
}
