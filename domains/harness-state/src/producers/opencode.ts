/** OpenCode's server: its events, over a seed from the three listings of each folder that it works in. */
import { createParser } from "eventsource-parser";
import { type Fields, isObject, MESSAGE_LIMIT, parseObject } from "../json.js";
import { pause } from "../pause.js";
import { type Listings, Sessions } from "./opencode-sessions.js";
import type { Publisher } from "./publisher.js";
import { type Connection, keepConnected } from "./reconnect.js";

const RESEED_MS = 1000;
const LISTINGS = ["/session/status", "/permission", "/question"];

/** Each rejects unless the answer is a success. */
export interface OpenCodeServer {
  /** The text of the event stream, once its headers have come. It ends when the signal aborts. */
  events(signal: AbortSignal): Promise<AsyncIterable<string>>;
  get(path: string, signal: AbortSignal): Promise<unknown>;
  /** The folders of recent sessions. No request lists those that are at work. */
  folders(signal: AbortSignal): Promise<string[]>;
}

/** Publishes the server's states, across dropped streams, until the signal aborts. */
export function followOpenCode(server: OpenCodeServer, publisher: Publisher, signal: AbortSignal): Promise<void> {
  const follower = new Follower(server, publisher);
  return keepConnected((connection) => follower.follow(connection), signal);
}

class Follower {
  readonly #server: OpenCodeServer;
  readonly #publisher: Publisher;
  #sessions = new Sessions();
  /** The folders that events have come from. */
  readonly #folders = new Set<string>();
  /** Events since the seed under way was asked for. The listings may be older than any of them. */
  #sinceSeed: (Fields | undefined)[] | undefined;

  constructor(server: OpenCodeServer, publisher: Publisher) {
    this.#server = server;
    this.#publisher = publisher;
  }

  async follow({ signal, heard }: Connection): Promise<void> {
    // The stream opens before the seed is read, so that no change falls between the two.
    const stream = await this.#server.events(signal);
    const over = new AbortController();
    let seeding: Promise<void> | undefined;
    const seedIfNeeded = (): void => {
      if (!this.#sessions.trusted) seeding ??= this.#seed(over.signal).finally(() => (seeding = undefined));
    };
    const parser = createParser({ maxBufferSize: MESSAGE_LIMIT, onEvent: ({ data }) => this.#take(parseObject(data)) });
    try {
      seedIfNeeded();
      for await (const text of stream) {
        heard();
        parser.feed(text);
        seedIfNeeded();
      }
    } finally {
      over.abort();
      this.#sessions.distrust();
      this.#publisher.lose();
      await seeding;
    }
  }

  #take(message: Fields | undefined): void {
    const event = isObject(message?.payload) ? message.payload : message;
    if (!applyTo(this.#sessions, event)) return;
    if (typeof message?.directory === "string") this.#folders.add(message.directory);
    this.#sinceSeed?.push(event);
    this.#publisher.see(this.#sessions.sighting);
  }

  async #seed(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !this.#sessions.trusted) {
      this.#sinceSeed = [];
      const seeded = this.#sessions.reseeded(...(await this.#listings(signal)));
      for (const event of this.#sinceSeed) applyTo(seeded, event);
      this.#sinceSeed = undefined;
      if (seeded.trusted && !signal.aborted) {
        this.#sessions = seeded;
        this.#publisher.see(seeded.sighting);
      }
      await pause(RESEED_MS, signal);
    }
  }

  /** Those of the server's own folder, and of each other. There are none if the folders cannot be listed. */
  async #listings(signal: AbortSignal): Promise<Listings[]> {
    const recent = await this.#server.folders(signal).catch(() => undefined);
    if (!recent) return [];
    const queries = [...new Set([...recent, ...this.#folders])].map((each) => `?directory=${encodeURIComponent(each)}`);
    const read = (path: string): Promise<unknown> => this.#server.get(path, signal).catch(() => undefined);
    const listingsAt = (query: string): Promise<unknown[]> => Promise.all(LISTINGS.map((path) => read(path + query)));
    return (await Promise.all(["", ...queries].map(listingsAt))) as Listings[];
  }
}

/** An event that cannot be read may have been any change at all. */
function applyTo(sessions: Sessions, event: Fields | undefined): boolean {
  if (event) return sessions.apply(event);
  sessions.distrust();
  return true;
}
