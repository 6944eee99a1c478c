import { get, type IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { fields } from "../json.js";
import type { OpenCodeServer } from "./opencode.js";

const LISTING_TIMEOUT_MS = 10_000;
/** A request that arrives as the port opens may never be answered, so the first tries are given up soon. */
const FIRST_TIMEOUT_MS = 1000;
const MOST_SESSIONS = 1000;

class NotFound extends Error {}

/**
 * The server at this address, with the credentials that OpenCode itself takes from the environment. `since` is the
 * earliest time at which it may have begun a session's work.
 */
export function openCodeServer(base: string, env: NodeJS.ProcessEnv, since: number): OpenCodeServer {
  const { OPENCODE_SERVER_USERNAME: user, OPENCODE_SERVER_PASSWORD: password } = env;
  const auth = password ? `${user || "opencode"}:${password}` : undefined;
  let streamTimeout = FIRST_TIMEOUT_MS;

  const open = (path: string, signal: AbortSignal, timeout: number, late?: () => void): Promise<IncomingMessage> =>
    new Promise((resolve, reject) => {
      const request = get(base.replace(/\/$/, "") + path, { auth, signal, timeout, agent: false }, (response) => {
        const Failure = response.statusCode === 404 ? NotFound : Error;
        if (response.statusCode === 200) resolve(response.setEncoding("utf8"));
        else request.destroy(new Failure(`GET ${path} answered ${response.statusCode}`));
      });
      request.on("error", reject).on("timeout", () => {
        late?.();
        request.destroy(new Error(`GET ${path} timed out`));
      });
    });
  const stream = async (path: string, signal: AbortSignal): Promise<IncomingMessage> => {
    const waitLonger = (): number => (streamTimeout = Math.min(2 * streamTimeout, LISTING_TIMEOUT_MS));
    return (await open(path, signal, streamTimeout, waitLonger)).setTimeout(0);
  };
  const read = async (path: string, signal: AbortSignal): Promise<unknown> =>
    json(await open(path, signal, LISTING_TIMEOUT_MS));

  return {
    // `/event` tells of the server's own folder alone.
    events: (signal) => stream("/global/event", signal).catch(ifNotFound(() => stream("/event", signal))),
    get: read,
    async folders(signal) {
      const path = `/experimental/session?start=${since}&limit=${MOST_SESSIONS}`;
      const sessions = (await read(path, signal).catch(ifNotFound(() => []))) as unknown[];
      return sessions.map((session) => String(fields(session).directory));
    },
  };
}

const ifNotFound =
  <T>(instead: () => T) =>
  (error: unknown): T => {
    if (error instanceof NotFound) return instead();
    throw error;
  };
