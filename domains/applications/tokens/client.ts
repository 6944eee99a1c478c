import { refresh, send, tokens } from "./session.js";

let refreshing: Promise<void> | undefined;

/** Requests that get 401 together share one refresh. */
const refreshOnce = (): Promise<void> => (refreshing ??= refresh().finally(() => (refreshing = undefined)));

/** The bug: a 401 that comes after the refresh starts another, which revokes the token that others retry with. */
export async function getRefreshingOnAny401(path: string): Promise<Response> {
  const response = await send(path);
  if (response.status === 401) return refreshOnce().then(() => send(path));
  return response;
}

export async function get(path: string): Promise<Response> {
  const used = tokens;
  const response = await send(path);
  if (response.status !== 401) return response;
  if (tokens === used) await refreshOnce();
  return send(path);
}
