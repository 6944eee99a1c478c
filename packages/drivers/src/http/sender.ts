/** Sends one driver's requests through the scheduler. */
import type { RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { HttpExchange, Outcome } from "#evidence";
import type { Driver, FaultOptions, World } from "#runner";
import { Connections } from "./connections.js";
import { Flight, type Outgoing, unsent } from "./flight.js";
import { loopback } from "./loopback.js";
import { recordableBody, type Reply } from "./reply.js";
import type { ServerEvent } from "./server-events.js";

/** Where a request goes: into a listener, to an origin, or nowhere. */
export type Route = RequestListener | string | undefined;

/** A server may take long without being blocked, and nothing else is released meanwhile. */
const SERVER_PATIENCE_MS = 1000;
/** At the end of a run, the time left to a body that nobody waited for. */
const LAST_BYTES_MS = 1000;

const classify = (error: unknown): Outcome => (unsent.has(error as object) ? "refused" : "unknown");
const output = (flight: Flight): unknown => flight.recorded();
const handOver = (flight: Flight): Reply => flight.handOver();

export class Sender {
  readonly #driver: Driver;
  readonly #channel: ReturnType<Driver["channel"]>;
  readonly #origins = new Map<string, Connections>();
  readonly #flights = new Set<Flight>();
  #isClosed = false;

  constructor(
    private readonly world: World,
    private readonly name: string,
    hasListener: boolean,
    options: FaultOptions,
  ) {
    this.#driver = world.driver;
    this.#channel = world.driver.channel(name, hasListener ? options : { patience: SERVER_PATIENCE_MS, ...options });
    if (hasListener) world.driver.busy(() => [...this.#flights].some((flight) => flight.isMoving));
    world.defer(() => this.#close());
  }

  /** Resolves once the response's head has arrived. */
  send(outgoing: Outgoing, route: Route): Promise<Reply> {
    const { request, signal } = outgoing;
    const { method, url, headers, body } = request;
    // As with `fetch`. They would be recorded, and never sent.
    if (outgoing.url.username || outgoing.url.password)
      throw new TypeError("a URL cannot hold credentials: send an Authorization header");
    const input = { method, url, headers: this.#driver.concealHeaders(headers), body: recordableBody(body) };
    const effect = (_strike: unknown, event: unknown): Promise<Flight> =>
      this.#start(outgoing, route, event as HttpExchange | undefined);
    const real = typeof route === "string";
    return this.#channel
      .call({ name: this.name, via: "http", input, real, signal, classify, output, effect })
      .then(handOver);
  }

  #start({ request, url, signal }: Outgoing, route: Route, event: HttpExchange | undefined): Promise<Flight> {
    const driver = this.#driver;
    if (route === undefined || this.#isClosed) {
      const why = this.#isClosed ? "the run has ended" : "nothing in this scenario answers it";
      const error = Object.assign(new Error(`${url.origin} was not called: ${why}`), { code: "ECONNREFUSED" });
      unsent.add(error);
      return Promise.reject(error);
    }
    const isRemote = typeof route === "string";
    const { observe } = this.world;
    const flight = new Flight(driver, {
      request,
      url,
      signal,
      event,
      connections: isRemote ? this.#connectionsTo(route) : loopback,
      listener: isRemote ? undefined : route,
      onServerEvent: driver.bind((value: ServerEvent) => observe(`${this.name}.event`, value)),
      onRest: this.#forget,
    });
    if (!flight.hasEnded) this.#flights.add(flight);
    return isRemote && !event ? driver.wait(flight.answered) : flight.answered;
  }

  readonly #forget = (flight: Flight): void => void this.#flights.delete(flight);

  /** They last for one run: a server that was restarted since would leave them stale. */
  #connectionsTo(origin: string): Connections {
    if (!this.#origins.has(origin)) this.#origins.set(origin, new Connections(origin));
    return this.#origins.get(origin)!;
  }

  async #close(): Promise<void> {
    const driver = this.#driver;
    this.#isClosed = true;
    const endings = [...this.#flights].filter((flight) => flight.isFinishing).map((flight) => flight.ending);
    if (endings.length > 0) {
      const limit = driver.outside(() => sleep(LAST_BYTES_MS, undefined, { ref: false }));
      await driver.hold(Promise.race([Promise.all(endings), limit]));
    }
    for (const flight of this.#flights) flight.abandon();
    for (const connections of this.#origins.values()) driver.outside(() => connections.close());
  }
}
