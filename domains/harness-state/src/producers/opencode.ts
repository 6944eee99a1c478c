/** OpenCode's server: events from `GET /event`, over a seed from its three listings. */
import { createParser } from "eventsource-parser";
import { type Fields, MESSAGE_LIMIT, parseObject } from "../json.js";
import { pause } from "../pause.js";
import { Picture } from "./opencode-picture.js";
import type { Publisher } from "./publisher.js";
import { type Connection, keepConnected } from "./reconnect.js";

const RESEED_MS = 1000;
const LISTINGS = ["/session/status", "/permission", "/question"];

/** Both reject unless the answer is a success. */
export interface OpenCodeServer {
  /** The text of `GET /event`, once its headers have come. It ends when the signal aborts. */
  events(signal: AbortSignal): Promise<AsyncIterable<string>>;
  get(path: string, signal: AbortSignal): Promise<unknown>;
}

/** Publishes the server's states, across dropped streams, until the signal aborts. */
export function followOpenCode(server: OpenCodeServer, publisher: Publisher, signal: AbortSignal): Promise<void> {
  const follower = new Follower(server, publisher);
  return keepConnected((connection) => follower.follow(connection), signal);
}

class Follower {
  readonly #server: OpenCodeServer;
  readonly #publisher: Publisher;
  #picture = new Picture();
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
      if (!this.#picture.trusted) seeding ??= this.#seed(over.signal).finally(() => (seeding = undefined));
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
      this.#picture.distrust();
      this.#publisher.lose();
      await seeding;
    }
  }

  #take(event: Fields | undefined): void {
    if (!applyTo(this.#picture, event)) return;
    this.#sinceSeed?.push(event);
    this.#publisher.see(this.#picture.sighting);
  }

  async #seed(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !this.#picture.trusted) {
      this.#sinceSeed = [];
      const read = (path: string): Promise<unknown> => this.#server.get(path, signal).catch(() => undefined);
      const [statuses, permissions, questions] = await Promise.all(LISTINGS.map(read));
      const seeded = this.#picture.reseeded(statuses, permissions, questions);
      for (const event of this.#sinceSeed) applyTo(seeded, event);
      this.#sinceSeed = undefined;
      if (seeded.trusted && !signal.aborted) {
        this.#picture = seeded;
        this.#publisher.see(seeded.sighting);
      }
      await pause(RESEED_MS, signal);
    }
  }
}

/** An event that cannot be read may have been any change at all. */
function applyTo(picture: Picture, event: Fields | undefined): boolean {
  if (event) return picture.apply(event);
  picture.distrust();
  return true;
}
