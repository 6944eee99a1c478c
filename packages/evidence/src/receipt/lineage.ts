import type { Parent } from "./receipt.js";

export interface Located {
  path: string;
  digest: string;
  parents: Parent[];
}

/** A parent, with its path if it is among the known receipts. An absent parent is no failure. */
export interface Ancestor extends Parent {
  path?: string;
  /** 1 for a parent, 2 for its parent. */
  generation: number;
}

/** A receipt's ancestors, each parent followed by its own. */
export function lineageOf(parents: readonly Parent[], known: ReadonlyMap<string, Located>): Ancestor[] {
  const ancestors: Ancestor[] = [];
  const visited = new Set<string>();
  const pending: Ancestor[] = parents.map((parent) => ({ ...parent, generation: 1 })).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const found = known.get(next.digest);
    ancestors.push(found ? { ...next, path: found.path } : next);
    if (!found || visited.has(next.digest)) continue;
    visited.add(next.digest);
    for (const parent of found.parents.toReversed()) pending.push({ ...parent, generation: next.generation + 1 });
  }
  return ancestors;
}
