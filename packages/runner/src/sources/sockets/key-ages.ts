/**
 * Makes Redis's keys expire on the run's clock. As Redis itself does, it waits until a key is next used: just ahead of
 * that request, the key's time to live is cut by the virtual time that has passed.
 */
import type { Request } from "../../protocols/index.js";
import type { RunContext } from "../scope.js";
import type { Server, WatchedConnection } from "./server.js";

const PREFIX = "redis:";
const EVERY_KEY = `${PREFIX}*`;

export class KeyAges {
  /** For each key that the run has written, and for all at once: the virtual time that its server has been told of. */
  readonly #times = new Map<Server, Map<string, number>>();

  constructor(private readonly run: RunContext) {}

  /** Hears that a request is about to be sent. One with no call may be a `MULTI`, after which nothing can be asked. */
  before({ call }: Request, connection: WatchedConnection): void {
    const { server } = connection;
    const { now } = this.run.kernel;
    const times = this.#times.get(server) ?? this.#times.set(server, new Map([[EVERY_KEY, now]])).get(server)!;
    if (times.get(EVERY_KEY)! < now && !isWatched(server)) {
      const named = new Set(call?.access.map(({ resource }) => resource) ?? [EVERY_KEY]);
      const stale = [...(named.has(EVERY_KEY) ? times.keys() : named)].filter((key) => (times.get(key) ?? now) < now);
      const ages = stale
        .filter((key) => key !== EVERY_KEY)
        .map((key): [string, number] => [key.slice(PREFIX.length), now - times.get(key)!]);
      if (ages.length === 0 || connection.ask({ kind: "age", ages })) for (const key of stale) times.set(key, now);
    }
    for (const { resource, writes } of call?.access ?? [])
      if (writes && resource !== EVERY_KEY) times.set(resource, now);
  }
}

/** A cut would count as a write, and abort a transaction that nobody had disturbed. */
const isWatched = ({ connections }: Server): boolean =>
  [...connections].some(({ decoder }) => decoder.conversation?.watches?.());
