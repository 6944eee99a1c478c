/** Sends one driver's requests through the scheduler. */
import type { RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { HttpExchange, Outcome } from "#evidence";
import type { Driver, FaultOptions, World } from "#runner";
import { Connections } from "./connections.js";
import { RecordedExchange, type Outgoing, type Peer, unsent } from "./recorded-exchange.js";
import { loopback } from "./loopback.js";
import { recordableBody, type Reply } from "./reply.js";
import type { ServerEvent } from "./server-events.js";

/** Where a request goes: into a listener, to an origin, to a peer, or nowhere. */
export type Route = RequestListener | string | Peer | undefined;

/** A server may take long without being blocked, and nothing else is released meanwhile. */
const SERVER_PATIENCE_MS = 1000;
/** At the end of a run, the time left to a body that nobody waited for. */
const LAST_BYTES_MS = 1000;

const classify = (error: unknown): Outcome => (unsent.has(error as object) ? "refused" : "unknown");
const output = (exchange: RecordedExchange): unknown => exchange.recorded();
const handOver = (exchange: RecordedExchange): Reply => exchange.handOver();

/** As `fetch` does, but with no password in the message. They would be recorded, and never sent. */
export function refuseCredentials(url: URL): URL {
  if (url.username || url.password) throw new TypeError("a URL cannot hold credentials: send an Authorization header");
  return url;
}

export class Sender {
  readonly #driver: Driver;
  readonly #channel: ReturnType<Driver["channel"]>;
  readonly #origins = new Map<string, Connections>();
  readonly #exchanges = new Set<RecordedExchange>();
  #isClosed = false;

  constructor(
    private readonly world: World,
    private readonly name: string,
    hasListener: boolean,
    options: FaultOptions,
  ) {
    this.#driver = world.driver;
    this.#channel = world.driver.channel(name, hasListener ? options : { patience: SERVER_PATIENCE_MS, ...options });
    if (hasListener) world.driver.busy(() => [...this.#exchanges].some((exchange) => exchange.isMoving));
    world.defer(() => this.#close());
  }

  /** Resolves once the response's head has arrived. */
  send(outgoing: Outgoing, route: Route): Promise<Reply> {
    const { request, signal } = outgoing;
    const { method, url, headers, body } = request;
    const input = { method, url, headers: this.#driver.concealHeaders(headers), body: recordableBody(body) };
    const effect = (_fault: unknown, event: unknown): Promise<RecordedExchange> =>
      this.#start(outgoing, route, event as HttpExchange | undefined);
    const real = typeof route === "string";
    // A server at a URL can have two requests inside it at once. A listener's own waits are steps.
    const overlaps = real ? "effect" : undefined;
    return this.#channel
      .call({ name: this.name, via: "http", input, real, overlaps, signal, classify, output, effect })
      .then(handOver);
  }

  /** For a call that sent nothing: the code under test did not go around the driver. */
  markReached(): void {
    this.#channel.reached ||= this.#channel.schedules;
  }

  #start({ request, url, signal }: Outgoing, route: Route, event: HttpExchange | undefined): Promise<RecordedExchange> {
    const driver = this.#driver;
    if (route === undefined || this.#isClosed) {
      const why = this.#isClosed ? "the run has ended" : "nothing in this scenario answers it";
      const error = Object.assign(new Error(`${url.origin} was not called: ${why}`), { code: "ECONNREFUSED" });
      unsent.add(error);
      return Promise.reject(error);
    }
    const isRemote = typeof route === "string";
    const peer = typeof route === "object" ? route : undefined;
    const { observe } = this.world;
    const exchange = new RecordedExchange(driver, {
      request,
      url,
      signal,
      event,
      connections: isRemote ? this.#connectionsTo(route) : (peer?.connections ?? loopback),
      listener: typeof route === "function" ? route : undefined,
      watcher: peer?.begin(),
      onServerEvent: driver.bind((value: ServerEvent) => observe(`${this.name}.event`, value)),
      onDone: this.#forget,
    });
    if (!exchange.hasEnded) this.#exchanges.add(exchange);
    return isRemote && !event ? driver.wait(exchange.answered) : exchange.answered;
  }

  readonly #forget = (exchange: RecordedExchange): void => void this.#exchanges.delete(exchange);

  /** They last for one run: a server that was restarted since would leave them stale. */
  #connectionsTo(origin: string): Connections {
    if (!this.#origins.has(origin)) this.#origins.set(origin, new Connections(origin));
    return this.#origins.get(origin)!;
  }

  async #close(): Promise<void> {
    const driver = this.#driver;
    this.#isClosed = true;
    const endings = [...this.#exchanges].filter((exchange) => exchange.isFinishing).map((exchange) => exchange.ending);
    if (endings.length > 0) {
      const limit = driver.outside(() => sleep(LAST_BYTES_MS, undefined, { ref: false }));
      await driver.hold(Promise.race([Promise.all(endings), limit]));
    }
    for (const exchange of this.#exchanges) exchange.abandon();
    for (const connections of this.#origins.values()) driver.outside(() => connections.close());
  }
}
