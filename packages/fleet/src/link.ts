/** One process's connections to Redis. */
import { isIP } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis, RedisOptions } from "ioredis";
import { BadInput, messageOf } from "#evidence";
import type { Address } from "./address.js";
import { loadPeers, type Peers } from "./peers.js";
import { PATIENCE_MS } from "./protocol.js";

const PREFIX = "inquest";
const RECONNECT_MS = 500;
/** The time for last words to a Redis that may have gone. */
const PARTING_MS = 3000;

/** Waits for work that needs Redis, but not for long, and whether or not it succeeds. */
export const briefly = (work: Promise<unknown>): Promise<unknown> =>
  Promise.race([work.catch(() => undefined), sleep(PARTING_MS, undefined, { ref: false })]);

export class Link {
  readonly bullmq: Peers["bullmq"];
  readonly redis: Redis;
  readonly #subscriber: Redis;
  readonly #connections = new Set<Redis>();
  readonly #address: Address;

  private constructor(peers: Peers, address: Address) {
    const { host, port, db, username, password, isTls } = address;
    const open = (overrides?: RedisOptions): Redis => {
      const connection = new peers.Redis({
        host,
        port,
        db,
        username,
        password,
        tls: isTls ? { servername: isIP(host) ? undefined : host } : undefined,
        maxRetriesPerRequest: null,
        retryStrategy: () => RECONNECT_MS,
        disconnectTimeout: 100,
        ...(overrides as object),
      });
      // BullMQ makes its own connections by `duplicate`, and cannot close them while Redis is away.
      Object.assign(connection, { duplicate: open });
      for (const each of this.#connections) if (each.status === "end") this.#connections.delete(each);
      this.#connections.add(connection);
      return connection.on("error", () => undefined).setMaxListeners(0);
    };
    this.bullmq = peers.bullmq;
    this.#address = address;
    this.redis = open();
    this.#subscriber = open();
  }

  /** Connects, or throws `BadInput`. A connection that breaks later is made again for as long as it takes. */
  static async open(root: string, address: Address): Promise<Link> {
    const link = new Link(loadPeers([root, import.meta.dirname]), address);
    const ready = (connection: Redis): Promise<unknown> =>
      new Promise((resolve, reject) => connection.once("ready", resolve).once("error", reject));
    const silence = sleep(PATIENCE_MS, undefined, { ref: false }).then(() => {
      throw new Error(`no answer in ${PATIENCE_MS / 1000} s`);
    });
    try {
      await Promise.race([Promise.all([link.redis, link.#subscriber].map(ready)), silence]);
      return link;
    } catch (error) {
      link.close();
      throw new BadInput(`cannot use Redis at ${address.shown}: ${link.explain(error)}`);
    }
  }

  get shown(): string {
    return this.#address.shown;
  }

  /** What every BullMQ object is given. */
  get options(): { connection: Redis; prefix: string } {
    return { connection: this.redis, prefix: PREFIX };
  }

  /** The key that is there for as long as a call's caller lives. */
  heartbeatOf(call: string): string {
    return `${PREFIX}:heartbeat:${call}`;
  }

  /** An error's message. A server that does not know a command quotes its arguments, the password among them. */
  explain(error: unknown): string {
    const { password } = this.#address;
    const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    return password ? message.replaceAll(password, "***") : message;
  }

  publish(topic: string, message: object): Promise<unknown> {
    return this.redis.publish(this.#channel(topic), JSON.stringify(message));
  }

  /** Listens to the one topic of this process. A message that `hear` cannot make sense of is dropped. */
  async subscribe<M>(topic: string, hear: (message: M) => void): Promise<void> {
    this.#subscriber.on("message", (_channel: string, text: string) => {
      try {
        hear(JSON.parse(text) as M);
      } catch {
        // Anyone can publish on a shared Redis.
      }
    });
    const refused = this.#subscriber.subscribe(this.#channel(topic)).then(() => undefined, this.explain.bind(this));
    const why = await Promise.race([refused, sleep(PATIENCE_MS, "it has stopped answering", { ref: false })]);
    if (why !== undefined) throw new BadInput(`cannot use Redis at ${this.shown}: ${why}`);
  }

  /** Removes all that Redis holds of a call. */
  async clear(call: string): Promise<void> {
    const queue = new this.bullmq.Queue(call, { ...this.options, skipMetasUpdate: true }).on("error", () => undefined);
    await Promise.allSettled([this.redis.del(this.heartbeatOf(call)), queue.obliterate({ force: true })]);
    await queue.close();
  }

  close(): void {
    for (const connection of this.#connections) connection.disconnect();
  }

  /** Channels, unlike keys, are shared by all of a server's databases. */
  #channel(topic: string): string {
    return `${PREFIX}:${this.#address.db}:${topic}`;
  }
}
