/** The credentials that every request shares. */
const API = "https://api.example";
const TIMEOUT_MS = 5000;

export let tokens = { access: "access-token-0", refresh: "refresh-token-0" };

export const send = (path: string, init: RequestInit = {}): Promise<Response> =>
  fetch(API + path, {
    headers: { authorization: `Bearer ${tokens.access}` },
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...init,
  });

/** Trades the refresh token, which is good only once, for a new pair. */
export async function refresh(): Promise<void> {
  const response = await send("/token", { method: "POST", body: tokens.refresh });
  if (response.ok) tokens = (await response.json()) as typeof tokens;
}
