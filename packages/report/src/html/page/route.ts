/** Where the reader is, kept in the address so that Back works and a link can be shared. */

export interface Route {
  /** Without one, the overview. */
  receipt?: number;
  claim?: number;
  run?: number;
}

export function linkTo(route: Route): string {
  const pairs = Object.entries(route).filter(([, value]) => value !== undefined);
  return `#${pairs.map(([key, value]) => `${key}=${value}`).join("&") || "overview"}`;
}

export function routeOf(hash: string): Route {
  const numberOf = (key: string): number | undefined => {
    const digits = new RegExp(`[#&]${key}=(\\d+)`).exec(hash)?.[1];
    return digits === undefined ? undefined : Number(digits);
  };
  return { receipt: numberOf("receipt"), claim: numberOf("claim"), run: numberOf("run") };
}
