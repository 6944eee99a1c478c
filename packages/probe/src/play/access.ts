/** What one request's statements say of a table, a file or a key. */
import type { StoreAccess } from "#service";
import { isResourceOf } from "../compare/serializable.js";

export const usesOfPlace = (access: readonly StoreAccess[], place: string): StoreAccess[] =>
  access.filter(({ resource }) => isResourceOf(resource, place));

export const readsIn =
  (access: readonly StoreAccess[]) =>
  (place: string): boolean =>
    access.some(({ resource, writes }) => !writes && resource.endsWith(place));

/** Whether it may have decided by what was there. To read back a row that it has just written is no such thing. */
export const readsFirst =
  (access: readonly StoreAccess[]) =>
  (place: string): boolean =>
    usesOfPlace(access, place)[0]?.writes === false;

/** Whether one of these requests looks there before it writes, and one looks and then does not write. */
export function isGuard(requests: readonly StoreAccess[][], place: string): boolean {
  const looks = requests.filter((access) => readsFirst(access)(place));
  return new Set(looks.map((access) => usesOfPlace(access, place).some(({ writes }) => writes))).size === 2;
}
