/**
 * A method named in `methods` is scheduled before anyone knows what it returns. If its caller then asks the promise
 * for what no promise has, as in `db.select().from(users)`, it was no call but the start of a builder.
 */
import type { Callable } from "../shapes.js";

/** What code asks of any value, to learn whether it is a stream, an observable or a promise of some library's. */
const PROBE = /^(?:[_$@]|inquest\.|(?:subscribe|lift|pipe|next|length|toJSON|inspect|cancel|abort)$)/;

/** Takes the call back and makes the builder. It returns `undefined` if it is too late for that. */
type Rebuild = (key: string) => object | undefined;

const rebuilds = new WeakMap<object, Rebuild>();

const undecided: object = new Proxy(Object.create(Promise.prototype) as object, {
  get(prototype, key, promise: object) {
    if (typeof key === "symbol" || key in prototype || PROBE.test(key)) return Reflect.get(prototype, key, promise);
    const builder = rebuilds.get(promise)?.(key);
    rebuilds.delete(promise);
    return builder && Reflect.get(become(promise, builder), key);
  },
});

/** The caller already holds the promise, so from now on that stands for the builder. */
function become(promise: object, builder: object): object {
  const forward = new Proxy(Object.create(Reflect.getPrototypeOf(builder)) as object, {
    get(_blank, key) {
      const value: unknown = Reflect.get(builder, key);
      if (typeof value !== "function" || key === "constructor") return value;
      return (...args: unknown[]) => {
        const result = (value as Callable).apply(builder, args);
        return result === builder ? promise : result;
      };
    },
  });
  return Object.setPrototypeOf(promise, forward) as object;
}

/** The promise of a call, which turns into a builder if it is used as one. */
export function orBuilder(promise: Promise<unknown>, rebuild: Rebuild): Promise<unknown> {
  rebuilds.set(promise, rebuild);
  return Object.setPrototypeOf(promise, undecided) as Promise<unknown>;
}
