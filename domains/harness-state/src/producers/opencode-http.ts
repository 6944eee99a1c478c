import { get, type IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import type { OpenCodeServer } from "./opencode.js";

const LISTING_TIMEOUT_MS = 10_000;

/** The server at this address, with the credentials that OpenCode itself takes from the environment. */
export function openCodeServer(base: string, env: NodeJS.ProcessEnv): OpenCodeServer {
  const { OPENCODE_SERVER_USERNAME: user, OPENCODE_SERVER_PASSWORD: password } = env;
  const auth = password ? `${user || "opencode"}:${password}` : undefined;
  const open = (path: string, signal: AbortSignal, timeout?: number): Promise<IncomingMessage> =>
    new Promise((resolve, reject) => {
      const request = get(base.replace(/\/$/, "") + path, { auth, signal, timeout, agent: false }, (response) => {
        if (response.statusCode === 200) resolve(response.setEncoding("utf8"));
        else request.destroy(new Error(`GET ${path} answered ${response.statusCode}`));
      });
      request.on("error", reject).on("timeout", () => request.destroy(new Error(`GET ${path} timed out`)));
    });
  return {
    events: (signal) => open("/event", signal),
    get: async (path, signal) => json(await open(path, signal, LISTING_TIMEOUT_MS)),
  };
}
