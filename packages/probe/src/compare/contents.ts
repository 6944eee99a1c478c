/** The stores' contents as one kind of tree, whatever the store: JSON is opened, and a text file is its lines. */
import { isUtf8 } from "node:buffer";
import { sha256 } from "#evidence";
import type { Table } from "#service";
import { parsedJson } from "../requests/json-path.js";

export type Leaf = string | number | boolean | null;
/** The order of a list counts for nothing: two requests may append to two lists in either order. */
export type Tree = Leaf | Tree[] | Map<string, Tree>;

/** A table, a file or a Redis key. */
export interface Place {
  kind: Table["kind"];
  name: string;
  /** A table's primary key, and its columns that a sequence numbers. A Redis key that is a sequence has one. */
  keys: string[];
  sequences: string[];
  tree: Tree;
}

/** By store and name. */
export type Contents = Map<string, Place>;

/** Whether its places are tables of rows, whose names and columns are the same in every run. */
export const hasTables = (kind: Place["kind"]): boolean => kind !== "redis" && kind !== "files";

export const digestOf = (content: string | Uint8Array): string =>
  `${Buffer.byteLength(content)} bytes, SHA-256 ${sha256(content).slice(0, 12)}`;

function treeOf(value: unknown): Tree {
  if (value instanceof Uint8Array) return isUtf8(value) ? treeOf(Buffer.from(value).toString()) : digestOf(value);
  if (typeof value === "string") {
    const json = /^\s*[[{]/.test(value) ? parsedJson(value) : undefined;
    return json === undefined ? value : treeOf(json);
  }
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value)) return value.map(treeOf);
  if (typeof value !== "object" || value === null) return (value ?? null) as Leaf;
  return new Map(Object.entries(value).map(([key, item]) => [key, treeOf(item)]));
}

function treeOfFile(content: unknown): Tree {
  const tree = treeOf(content);
  return typeof tree === "string" && tree.includes("\n") ? linesOf(tree) : tree;
}

const linesOf = (text: string): Tree[] => text.split(/\r?\n/).filter(Boolean).map(treeOf);

/** `unwritten` gives the tables that a database leaves out because nothing has written them. */
export function contentsOf(tables: Table[], unwritten: Contents = new Map()): Contents {
  const contents: Contents = new Map([...unwritten].filter(([, { kind }]) => kind === "postgres"));
  for (const { store, kind, name: table, columns, rows } of tables) {
    const add = (name: string, tree: Tree, keys: string[] = [], sequences: string[] = []): void =>
      void contents.set(`${store} ${name}`, { kind, name, keys, sequences, tree });
    const namesOf = (flag: "key" | "sequence"): string[] =>
      columns.filter((each) => each[flag]).map(({ name }) => name);
    if (hasTables(kind)) add(table, treeOf(rows), namesOf("key"), namesOf("sequence"));
    else if (kind === "redis")
      for (const { key, value, sequence } of rows) add(String(key), treeOf(value), [], sequence ? ["value"] : []);
    else {
      for (const { path, content } of rows) {
        // A first line of JSON would else be read as the whole file.
        const hasLines = typeof content === "string" && /\.(?:jsonl|ndjson|log)$/.test(String(path));
        add(String(path), hasLines ? linesOf(content) : treeOfFile(content));
      }
    }
  }
  return contents;
}

/** Equal for equal trees. */
export function fingerprint(tree: Tree): string {
  if (Array.isArray(tree)) return `[${tree.map(fingerprint).sort().join()}]`;
  if (!(tree instanceof Map)) return JSON.stringify(tree);
  return `{${[...tree]
    .map(([key, item]) => `${JSON.stringify(key)}:${fingerprint(item)}`)
    .sort()
    .join()}}`;
}

/** The items of `a` that `b` has no partner for, each partner counting once. */
export function without<T>(a: readonly T[], b: readonly T[], keyOf: (item: T) => string): T[] {
  const partners = new Map<string, number>();
  for (const key of b.map(keyOf)) partners.set(key, (partners.get(key) ?? 0) + 1);
  return a.filter((item) => {
    const key = keyOf(item);
    const left = partners.get(key) ?? 0;
    partners.set(key, left - 1);
    return left <= 0;
  });
}
