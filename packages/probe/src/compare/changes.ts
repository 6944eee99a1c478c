/** What differs between the stores before and after some requests. */
import { type Contents, fingerprint, hasTables, type Place, type Tree, without } from "./contents.js";

/** The step into any row of a table, or any item of a list. */
export const ITEM = "[]";

export interface Change {
  op: "added" | "removed" | "changed";
  place: Omit<Place, "tree">;
  /** The keys that lead to it within its place. */
  path: string[];
  /** Which rows the path goes through, such as `id = 7`. */
  rows: string[];
  /** What is there now, or what was removed. */
  value: Tree;
  /** What a changed value was. */
  old?: Tree;
}

export function changesBetween(before: Contents, after: Contents): Change[] {
  const changes: Change[] = [];
  for (const id of new Set([...before.keys(), ...after.keys()])) {
    const { tree: _tree, ...place } = (after.get(id) ?? before.get(id))!;

    const compare = (old: Tree | undefined, now: Tree | undefined, path: string[], rows: string[]): void => {
      if (old === now) return;
      const note = (op: Change["op"], value: Tree): void => void changes.push({ op, place, path, rows, value });
      // A list that appears with its first items has gained those items.
      const present = old === undefined ? now : now === undefined ? old : undefined;
      if (Array.isArray(present) && (present.length > 0 || path.length === 0)) [old, now] = [old ?? [], now ?? []];
      else if (path.length === 0 && holdsItems(present)) [old, now] = [old ?? new Map(), now ?? new Map()];

      if (old === undefined) note("added", now!);
      else if (now === undefined) note("removed", old);
      else if (Array.isArray(old) && Array.isArray(now)) compareLists(old, now, [...path, ITEM], rows);
      else if (old instanceof Map && now instanceof Map) {
        for (const key of new Set([...old.keys(), ...now.keys()]))
          compare(old.get(key), now.get(key), [...path, key], rows);
      } else changes.push({ op: "changed", place, path, rows, value: now, old });
    };

    const compareLists = (old: Tree[], now: Tree[], path: string[], rows: string[]): void => {
      const choices = path.length === 1 && hasTables(place.kind) ? [place.keys] : [["id"], ["_id"]];
      const keyed = choices.map((keys) => [byKey(old, keys), byKey(now, keys)]).find(([a, b]) => a && b);
      const [a, b] = keyed ?? [];
      const gone =
        a && b ? [...a].filter(([key]) => !b.has(key)).map(([, row]) => row) : without(old, now, fingerprint);
      const come =
        a && b ? [...b].filter(([key]) => !a.has(key)).map(([, row]) => row) : without(now, old, fingerprint);
      for (const value of gone) changes.push({ op: "removed", place, path, rows, value });
      for (const value of come) changes.push({ op: "added", place, path, rows, value });
      for (const [key, row] of a ?? []) if (b!.has(key)) compare(row, b!.get(key), path, [...rows, key]);
    };

    compare(before.get(id)?.tree, after.get(id)?.tree, [], []);
  }
  return changes;
}

const holdsItems = (tree: Tree | undefined): boolean =>
  tree instanceof Map && [...tree.values()].some((each) => Array.isArray(each) && each.length > 0);

/** The rows by these fields, if they tell all the rows apart. */
function byKey(rows: Tree[], keys: string[]): Map<string, Tree> | undefined {
  const found = new Map<string, Tree>();
  for (const row of rows) {
    if (keys.length === 0 || !(row instanceof Map) || !keys.every((key) => row.has(key))) return undefined;
    found.set(keys.map((key) => `${key} = ${fingerprint(row.get(key)!)}`).join(" and "), row);
  }
  return found.size === rows.length ? found : undefined;
}
