/** Where Redis is. No message here quotes the URL, since any part of a malformed one may be the password. */
import { BadInput } from "#evidence";

export interface Address {
  /** The URL without its user and password. */
  shown: string;
  host: string;
  port: number;
  db: number;
  isTls: boolean;
  username: string | undefined;
  password: string | undefined;
}

const DEFAULT_PORT = 6379;

/** Reads a Redis URL. `password` counts if the URL has none. */
export function parseAddress(text: string, password?: string): Address {
  try {
    const url = new URL(text.trim());
    const scheme = /^rediss?:$/.exec(url.protocol);
    const path = /^\/?(\d{0,9})$/.exec(url.pathname);
    // In `redis://me:12#34@host`, a URL's host is `me` and its port is 12.
    if (scheme && path && url.hostname !== "" && url.search + url.hash === "") {
      const [port, db] = [Number(url.port || DEFAULT_PORT), Number(path[1])];
      return {
        shown: `${url.protocol}//${url.hostname}:${port}${db === 0 ? "" : `/${db}`}`,
        host: url.hostname.replace(/^\[|\]$/g, ""),
        port,
        db,
        isTls: url.protocol === "rediss:",
        username: decodeURIComponent(url.username) || undefined,
        password: decodeURIComponent(url.password) || password || undefined,
      };
    }
  } catch {
    // The parser's own error holds the URL.
  }
  throw new BadInput(
    "--queue takes a URL such as redis://host:6379, or rediss://user:password@host:6380/2 for TLS and database 2. " +
      "In a password, write % / ? # as %25 %2F %3F %23",
  );
}
