/**
 * Finds the fields that a passing test used as a number or a text although they were not there: `undefined < 0` is
 * false, so `never(…, (o) => o.value.balanse < 0)` holds of anything. The test is called again on watched copies,
 * whose answers decide nothing.
 */
import type { Event } from "#evidence";
import { allowsAbsence, holdersOf, wordsOf } from "./test-source.js";

/** Paths such as `value.balance`. List positions are left out, and a key that the test's source does not name is `*`. */
export interface FieldUse {
  /** Those that the test read, and found. */
  found: string[];
  /** Those that it used and did not find, each as it was spelt and with the event. */
  missing: { path: string; spelt: string; id: number }[];
}

type Test = (subject: never) => unknown;

/** One call of a test. */
export interface Subject {
  /** The event to cite. */
  id: number;
  /** A fresh copy of its argument. */
  copy(): object;
}

interface Miss {
  path: string;
  keys: string[];
}

/** A field that is read more often than this in one call is in a loop, where the later reads are like the first. */
const READS_TRIED = 4;

const isPosition = (holder: object, key: string): boolean =>
  (Array.isArray(holder) || ArrayBuffer.isView(holder) || holder instanceof String) && !Number.isNaN(Number(key));

/** One call of a test, which notes what is read. */
class WatchedCall {
  readonly misses: Miss[] = [];
  /** Whether the stand-in was turned into a number or a text. */
  wasConverted = false;
  readonly answer: unknown;
  readonly #proxies = new Map<object, object>();

  /** The miss of the number `standIn` gets an object in the place of `undefined`. */
  constructor(
    private readonly test: Test,
    subject: Subject,
    private readonly words: ReadonlySet<string>,
    private readonly found: Set<string>,
    private readonly standIn = -1,
  ) {
    try {
      const answer = test(this.#watch(subject.copy(), "", []) as never);
      this.answer = (answer as { holds?: boolean }).holds ?? answer;
    } catch {
      // A proxy cannot go everywhere that its object can, as into `structuredClone`.
    }
  }

  #watch(object: object, path: string, keys: string[]): object {
    let proxy = this.#proxies.get(object);
    if (!proxy) {
      proxy = new Proxy(object, { get: (holder, key) => this.#read(holder, key, path, keys) });
      this.#proxies.set(object, proxy);
      // No proxy sees what a map hands out, so its values are watched in place.
      if (object instanceof Map)
        for (const [key, item] of object) if (Object(item) === item) object.set(key, this.#watch(item, path, keys));
    }
    return proxy;
  }

  #read(holder: object, key: string | symbol, path: string, keys: string[]): unknown {
    const value: unknown = Reflect.get(holder, key);
    // The methods of a `Map` or a `Date` refuse a proxy. Those of a list must get one, to hand on watched items.
    if (typeof value === "function") return Array.isArray(holder) || key === "constructor" ? value : value.bind(holder);
    if (typeof key === "symbol") return value;
    if (!isPosition(holder, key)) {
      path += `${path && "."}${this.words.has(key) ? key : "*"}`;
      keys = [...keys, key];
      if (key in holder) this.found.add(path);
      else if (this.misses.push({ path, keys }) - 1 === this.standIn)
        return { [Symbol.toPrimitive]: (): void => void (this.wasConverted = true) };
    }
    if (value === null || value === undefined) return value;
    // A number has no `balance` either, and only its wrapper can be watched.
    return typeof value === "object" || holdersOf(this.test).has(key) ? this.#watch(Object(value), path, keys) : value;
  }
}

function hasField(value: unknown, keys: readonly string[], at = 0): boolean {
  if (at === keys.length) return true;
  if (typeof value !== "object" || value === null) return false;
  if (keys[at]! in value) return hasField(Reflect.get(value, keys[at]!), keys, at + 1);
  const items: unknown = value instanceof Map ? [...value.values()] : value;
  return Array.isArray(items) && items.some((item) => typeof item === "object" && hasField(item, keys, at));
}

/** What a test made of the fields of its subjects. A field that any of the `matched` events has is not missing. */
export function fieldUseOf(test: Test, subjects: Iterable<Subject>, matched: readonly Event[]): FieldUse {
  const words = wordsOf(test);
  const found = new Set<string>();
  const missing: FieldUse["missing"] = [];
  const tried = new Map<string, number>();
  for (const subject of subjects) {
    const { misses, answer } = new WatchedCall(test, subject, words, found);
    misses.forEach(({ path, keys }, at) => {
      const tries = tried.get(path) ?? 0;
      if (tries === READS_TRIED || found.has(path)) return;
      tried.set(path, tries + 1);
      // One read at a time: in `o.x !== undefined && o.x < 0`, the first is compared and the second is not made.
      const again = new WatchedCall(test, subject, words, new Set(), at);
      if (!again.wasConverted || again.answer !== answer || allowsAbsence(test, keys.at(-1)!)) return;
      tried.set(path, READS_TRIED);
      if (matched.some((event) => hasField(event, keys))) found.add(path);
      else missing.push({ path, spelt: keys.join("."), id: subject.id });
    });
  }
  return { found: [...found], missing };
}
