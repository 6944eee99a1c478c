/** Which of the objects that a control leads to are controlled in their turn. */
import { types } from "node:util";
import { isAsyncGenerator, isDeclaredAsync, isObject, methodsOf } from "../shapes.js";
import { isPlain } from "./arguments.js";

/** How far to look into plain data, and at how many items of each part, for something that has methods. */
const SEARCH = { depth: 4, items: 64 };
/** The next word of a query that is not yet one, as in `db.select().from(users)`. */
const BUILDS = new Set(["from", "into", "values", "set", "where", "select", "table", "collection"]);

/** How an object was come by: as a property, from a call that is not scheduled, or from or inside one that is. */
export type Route = "property" | "returned" | "answered";

export interface Test {
  route: Route;
  /** The user did not ask for following, so it must not get in the way of data. */
  isImplicit: boolean;
  /** The option `methods`. */
  named: readonly string[] | undefined;
  /** Whether the caller passed it in. */
  isOwn(value: object): boolean;
}

/** Dates, bytes, errors, a `Response`: native code would not take a proxy in their place. */
function isBuiltIn(value: object): boolean {
  if (ArrayBuffer.isView(value) || value instanceof Error || types.isDate(value) || types.isPromise(value)) return true;
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return tag !== "Object" && (tag in globalThis || /Iterator$|^Generator$/.test(tag));
}

function counts(value: object, key: string, depth: number, { route, isImplicit, named }: Test): boolean {
  const method = Object(Reflect.get(value, key)) as object;
  if (isDeclaredAsync(method) || isAsyncGenerator(method) || named?.includes(key)) return true;
  if (!isImplicit) return depth === 0 || route !== "answered";
  return depth === 0 && (isPlain(value) || (route === "returned" && BUILDS.has(key)));
}

/**
 * Whether a value can make calls, or holds something that can. Rows cannot, and stay as they are. Only a method that
 * counts makes the difference, so that a row with a `Decimal` in it is still a row.
 */
export function leadsToCalls(value: object, test: Test, depth = 0): boolean {
  if (test.isOwn(value)) return false;
  if (!Array.isArray(value)) {
    if (isBuiltIn(value)) return false;
    const methods = methodsOf(value);
    if (methods.some((key) => counts(value, key, depth, test))) return true;
    if (methods.length > 0 && !(test.isImplicit && test.route === "property" && depth === 0)) return false;
  }
  if (depth === SEARCH.depth) return false;
  const parts: unknown[] = Array.isArray(value)
    ? value.slice(0, SEARCH.items)
    : Object.keys(value)
        .slice(0, SEARCH.items)
        .map((key) => Reflect.getOwnPropertyDescriptor(value, key)?.value);
  return parts.some((part) => isObject(part) && leadsToCalls(part, test, depth + 1));
}
