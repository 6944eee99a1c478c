import { BadInput, checkOptionNames } from "#evidence";
import type { World } from "#runner";
import { isPort, LOOPBACK } from "../process/ports.js";
import { type Address, type Direction, DIRECTIONS, Relay } from "./relay.js";

/** Each of these is recorded as a fault of that name. All but `reset` last until `heal`. */
export interface Link {
  /** Holds all bytes for this many real milliseconds, in one direction or in each. */
  delay(milliseconds: number, direction?: Direction): void;
  /** Throws away what is sent in one direction: `upstream` is to the server, `downstream` to the client. */
  drop(direction: Direction): void;
  /** Lets nothing cross, and tells neither side. What was sent meanwhile arrives after `heal`, as TCP would send it. */
  partition(): void;
  /** Ends the open connections with an RST to both sides. */
  reset(): void;
  /** Ends the faults. A connection that lost bytes to `drop` is reset. */
  heal(): void;
}

export interface TcpProxy extends Link {
  /** Where clients should connect. */
  host: string;
  port: number;
  /** The target's URL with the proxy's address in it. It is `http://host:port` if the target was no URL. */
  url: string;
  /** The connections of one client, as `identify` names it. */
  from(client: string): Link;
}

export interface ProxyOptions {
  /** Names the client behind a connection. It is shown each piece that the client sends, until it gives a name. */
  identify?(bytes: Buffer): string | undefined;
}

/** A loopback port, `"host:port"`, `{ host, port }` or a URL. */
export type ProxyTarget = number | string | URL | { host?: string; port: number };

const USUAL_PORTS: Record<string, number> = { "http:": 80, "https:": 443, "ws:": 80, "wss:": 443 };

function addressOf(name: string, target: ProxyTarget): Address & { url?: URL } {
  const text = String(target);
  const isUrl = text.includes("://");
  const spelt = isUrl ? text : `tcp://${/^\d+$/.test(text) ? `${LOOPBACK}:` : ""}${text}`;
  const url = URL.canParse(spelt) ? new URL(spelt) : undefined;
  const { host = LOOPBACK, port } = url
    ? { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || USUAL_PORTS[url.protocol]) }
    : ((target ?? {}) as Partial<Address>);
  if (!isPort(port)) throw new BadInput(`proxy("${name}") needs a port, "host:port" or a URL with a port`);
  return { host, port, url: isUrl ? url : undefined };
}

/** A TCP proxy on a free loopback port, for as long as the run lasts. */
export async function proxy(
  world: World,
  name: string,
  target: ProxyTarget,
  options: ProxyOptions = {},
): Promise<TcpProxy> {
  const { driver } = world;
  checkOptionNames(`proxy("${name}")`, options, ["identify"]);
  const { identify } = options;
  if (driver.shared) throw new BadInput(`proxy("${name}") records its faults in one run: make it outside world.once`);
  const { url: given, ...address } = addressOf(name, target);
  // A proxy that the actors' traffic went around struck nothing.
  const channel = driver.channel(name);
  const onTraffic = (): void => void (channel.reached ||= driver.phase === "actors");
  const relay = driver.outside(() => new Relay(address, onTraffic, identify));
  driver.defer(() => driver.outside(() => relay.close()));
  const port = await driver.hold(driver.outside(() => relay.listen()));
  const own = `${LOOPBACK}:${port}`;
  driver.ambient(name, own);

  function directions(direction: Direction): Direction[] {
    if (DIRECTIONS.includes(direction)) return [direction];
    throw new BadInput(`proxy("${name}"): a direction is "upstream" or "downstream", and got "${direction}"`);
  }

  function linkOf(client?: string): Link {
    const strike = (fault: string, effect: () => void, value?: unknown): void => {
      driver.fault(fault, client === undefined ? name : `${client} → ${name}`, value);
      driver.outside(effect);
    };
    return {
      delay(milliseconds, direction) {
        if (!(milliseconds >= 0 && milliseconds < 2 ** 31))
          throw new BadInput(`proxy("${name}"): a delay is 0 ms to 24 days, and got ${milliseconds}`);
        const ways = direction === undefined ? DIRECTIONS : directions(direction);
        const value = { milliseconds, direction: direction ?? "both" };
        strike("delay", () => relay.change(client, ways, { delay: milliseconds }), value);
      },
      drop(direction) {
        const ways = directions(direction);
        strike("drop", () => relay.change(client, ways, { dropping: true }), { direction });
      },
      partition: () => strike("partition", () => relay.change(client, DIRECTIONS, { parted: true })),
      reset: () => strike("reset", () => relay.reset(client)),
      heal: () => strike("heal", () => relay.heal(client)),
    };
  }

  const url = Object.assign(new URL(given ?? `http://${own}`), { host: own });
  return {
    ...linkOf(),
    host: LOOPBACK,
    port,
    url: url.href === `${url.origin}/` ? url.origin : url.href,
    from(client) {
      if (!identify) throw new BadInput(`proxy("${name}"): from() needs the option identify`);
      return linkOf(client);
    },
  };
}
