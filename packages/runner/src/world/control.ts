/** Puts an object's or a function's asynchronous calls under the scheduler, and those that it leads to. */
import { promisify } from "node:util";
import { BadInput } from "#evidence";
import { isThenable } from "../shapes.js";
import type { Execution } from "../run/execution.js";
import { resourcesMade } from "../node/context.js";
import { callerFrame, sourceOf } from "../record/lines.js";
import { contentsOf } from "./arguments.js";
import { Calls, type Invocation } from "./calls.js";
import type { Driver } from "./driver.js";
import { leadsToCalls, type Route } from "./following.js";
import { fieldOf, hasMethod, type Library } from "./libraries/library.js";
import { libraryOf } from "./libraries/presets.js";
import { orBuilder } from "./named-builder.js";
import { checkOptions } from "./options.js";
import { type Callable, isAsyncGenerator, isDeclaredAsync, isObject, mayTakeAnswer } from "../shapes.js";
import { proxyFor, targetBehind } from "./proxy.js";
import type { ControlOptions } from "./types.js";

/** How an object was reached. */
export interface Place {
  /** What its calls' names begin with. */
  name: string;
  follows: boolean | readonly string[];
  library: Library | undefined;
  /** It was followed though nobody asked for that, so what cannot be scheduled in it is let be. */
  isImplicit?: boolean | undefined;
  /** Brings the results of its calls under control. */
  followResult?: (value: unknown) => unknown;
  /** For a builder: the arguments of the calls that made it. */
  chain?: unknown[];
  /** For a builder: where it was made. `await` calls its `then` with no frame of the user's on the stack. */
  source?: string | undefined;
}

/** What sets a lazy thenable going, besides `await`. */
const RUNS_BUILDER = new Set(["execute", "exec"]);
const AWAITS = new Set(["then", "catch", "finally"]);
const TAKES_LISTENER = /^(?:on|once|add|prepend|subscribe|watch|listen|use|forEach)/;

const includes = (keys: boolean | readonly string[] | undefined, key: string): boolean =>
  keys === true || (!!keys && keys.includes(key));

/** A name is made once. Each call would else make a text of its own, which every table would hash anew. */
const names = new Map<string, Map<string, string>>();
const MOST_NAMES = 1000;

function nameOf(owner: string, key: string): string {
  const known = names.get(owner)?.get(key);
  if (known !== undefined) return known;
  if (names.size + (names.get(owner)?.size ?? 0) > MOST_NAMES) names.clear();
  const name = `${owner}.${key}`;
  names.set(owner, (names.get(owner) ?? new Map<string, string>()).set(key, name));
  return name;
}

const isReference = (value: unknown): boolean => isObject(value) || typeof value === "function";

const isBuilderOf = (library: Library | undefined, value: unknown): boolean =>
  !!library && isObject(value) && library.recognises(value);

export class Control {
  readonly calls: Calls;
  /** What stands in for each object that was followed, and the reverse. */
  #proxies: WeakMap<object, object> | undefined;
  #targets: WeakMap<object, object> | undefined;
  /** What callers have passed in. It comes back as itself. */
  #own: WeakSet<object> | undefined;
  readonly #followsByDefault: boolean;

  constructor(
    private readonly run: Execution,
    driver: Driver,
    readonly name: string,
    private readonly options: ControlOptions = {},
  ) {
    checkOptions(name, options);
    this.#followsByDefault = options.follow === undefined;
    this.calls = new Calls(run, driver, name, options);
  }

  /** The place of the control's own target. */
  root(target: object): Place {
    const { name } = this;
    const { methods, oneWay, follow, library } = this.options;
    if (Object(target) !== target) throw new BadInput(`control("${name}") needs an object or a function`);
    if (target instanceof Promise) throw new BadInput(`control("${name}") was given a promise: await it first`);
    if (!follow && methods) this.#checkNames(target, "methods", methods);
    if (!follow && Array.isArray(oneWay)) this.#checkNames(target, "oneWay", oneWay);
    const known = libraryOf(target);
    return { name, follows: follow ?? true, library: known ?? library };
  }

  #checkNames(target: object, option: string, given: readonly string[]): void {
    const missing = given.find((key) => !this.#has(target, key));
    if (missing !== undefined)
      throw new BadInput(`control("${this.name}"): ${option} names "${missing}", which it does not have`);
  }

  /** Whether a name in an option is a method of the target's or, as following is the default, of something in it. */
  #has(target: object, key: string): boolean {
    if (hasMethod(target, key) || !this.#followsByDefault) return hasMethod(target, key);
    const path = key.split(".");
    const holders = [target, ...Object.values(target)].map((each) => path.slice(0, -1).reduce(fieldOf, each));
    return holders.some((holder) => hasMethod(holder, path.at(-1)!));
  }

  /** The object that callers use in place of `target`. */
  standFor<T extends object>(target: T, place: Place): T {
    const wrappers = new Map<PropertyKey, { method: unknown; wrapper: Callable }>();
    const proxy: T = proxyFor(target, {
      call: (self, args) => this.callFunction(place, "", target as Callable, self, args),
      read: (key, value) => {
        if (typeof value !== "function") return place.follows ? this.property(place, key, value) : value;
        // `call`, `apply` and `bind` must go through the proxy.
        if (key === "constructor" || (typeof target === "function" && value === Reflect.get(Function.prototype, key))) {
          return value;
        }
        if (key === promisify.custom)
          return (...args: unknown[]) => this.callFunction(place, "", value as Callable, undefined, args);
        if (wrappers.get(key)?.method !== value) {
          const wrapper = this.wrap(place, key, value as Callable, (receiver, args) => {
            const self = receiver === proxy || receiver === undefined ? target : this.#targetOf(receiver);
            const result = this.callMethod(place, String(key), value as Callable, self as object, args);
            return result === target ? proxy : result;
          });
          wrappers.set(key, { method: value, wrapper });
        }
        return wrappers.get(key)!.wrapper;
      },
    });
    return proxy;
  }

  /** A method that has all the properties of the real one, and does `call` in its place. */
  wrap(place: Place, key: PropertyKey, method: Callable, call: (self: unknown, args: unknown[]) => unknown): Callable {
    const wrapper: Callable = new Proxy(method, {
      apply: (_method, self: unknown, args: unknown[]) => call(self, args),
      get: (_method, field) => {
        const value: unknown = Reflect.get(method, field);
        if (typeof value !== "function" || field in Function.prototype) return value;
        const named = { ...place, name: `${place.name}.${String(key)}` };
        if (typeof field === "string" && this.followsStatics(place, key)) {
          const inner = { name: named.name, follows: true, library: undefined, isImplicit: this.#followsByDefault };
          return this.wrap(inner, field, value as Callable, (self, args) =>
            this.callMethod(inner, field, value as Callable, (self === wrapper ? method : self) as object, args),
          );
        }
        if (field !== promisify.custom) return value;
        const calls = this.callFunction.bind(this, named, "", value as Callable);
        return function (this: unknown, ...args: unknown[]) {
          return calls(this, args);
        };
      },
    });
    return wrapper;
  }

  /** A class or a function can be a namespace too, as in `db.User.findOne()`. A known library's are its own affair. */
  followsStatics({ follows, library }: Place, key: PropertyKey): boolean {
    return !library && includes(follows, String(key));
  }

  /** Calls a function that is itself the control, and so is taken to be asynchronous. */
  callFunction(place: Place, key: string, method: Callable, self: unknown, args: unknown[]): unknown {
    const invocation = this.#invocation(place, key, method, self as object, args);
    invocation.name = place.name;
    if (this.options.oneWay === true) return this.calls.send(invocation);
    return isAsyncGenerator(method) ? this.#iterate(invocation) : this.calls.make(invocation);
  }

  callMethod(place: Place, key: string, method: Callable, self: object, args: unknown[]): unknown {
    const invocation = this.#invocation(place, key, method, self, args);
    if (place.chain && (AWAITS.has(key) || RUNS_BUILDER.has(key)) && isThenable(self)) {
      return this.#runBuilder(place, invocation);
    }
    const { oneWay } = this.options;
    const isKnown = isDeclaredAsync(method) || (!!place.follows && place.library?.schedules(invocation));
    const isScheduled = isKnown || this.#isNamed(invocation);
    if (oneWay === true ? isScheduled : includes(oneWay, key)) return this.calls.send(invocation);
    if (isAsyncGenerator(method)) return this.#iterate(invocation);
    if (isKnown) return this.calls.make(invocation);
    return isScheduled ? this.#callNamed(place, invocation) : this.#watch(place, invocation);
  }

  #callNamed(place: Place, invocation: Invocation): unknown {
    let withdraw: (() => boolean) | undefined;
    let { method } = invocation;
    // With real time the effect runs at once, and cannot be taken back. What it returned is the builder.
    const isLive = !this.run.isVirtual;
    function once(this: unknown, ...args: unknown[]): unknown {
      const result = invocation.method.apply(this, args);
      method = () => result;
      return result;
    }
    const made = (given: () => boolean): unknown => (withdraw = given);
    const outcome = this.calls.make({ ...invocation, method: isLive ? once : method, made });
    if (!withdraw || !(outcome instanceof Promise)) return outcome;
    return orBuilder(outcome, (key) => {
      const why = `and its caller used "${key}" of the result, so it was not scheduled: wrap both in an async method`;
      if (isLive) outcome.catch(() => undefined);
      return isLive || withdraw!() ? (Object(this.#watch(place, { ...invocation, method }, why)) as object) : undefined;
    });
  }

  /** A property's value, under control if it is followed. */
  property(place: Place, key: PropertyKey, value: unknown): unknown {
    if (!isObject(value) || typeof key !== "string" || key === "prototype" || !includes(place.follows, key))
      return value;
    return this.#follow(value, { name: `${place.name}.${key}`, follows: true, library: place.library }, "property");
  }

  #isNamed({ key, name }: Invocation): boolean {
    const { methods } = this.options;
    return !!methods && (methods.includes(key) || methods.includes(name.slice(this.name.length + 1)));
  }

  #invocation(place: Place, key: string, method: Callable, self: object, given: unknown[]): Invocation {
    const { library, follows } = place;
    const contents = given.some(isReference) ? contentsOf(given, this.#noteOwn) : undefined;
    const args = this.#targets ? given.map((arg) => this.#targetOf(arg)) : given;
    const follow = includes(follows, key) || (key === "" && follows) ? this.#followerOf(place) : undefined;
    const { isImplicit } = place;
    return { name: nameOf(place.name, key), key, method, self, args, contents, library, follow, isImplicit };
  }

  readonly #noteOwn = (value: object): void => {
    if (!this.#targets?.has(value)) (this.#own ??= new WeakSet()).add(value);
  };

  #followerOf(place: Place): (value: unknown) => unknown {
    return (place.followResult ??= this.#newFollower(place.library));
  }

  #newFollower(library: Library | undefined): (value: unknown) => unknown {
    return (value) =>
      isReference(value) ? this.#follow(value, { name: this.name, follows: true, library }, "answered") : value;
  }

  #targetOf(value: unknown): unknown {
    return this.#targets?.get(value as object) ?? value;
  }

  /** `isBuilder` says that the value is known to be one, or the start of one. */
  #follow(value: unknown, place: Place, route: Route, isBuilder = false): unknown {
    if (typeof value === "function" && this.calls.callbackBehind(value)) return this.calls.callbackBehind(value);
    const isCall = typeof value === "function" && isDeclaredAsync(value) && !place.library;
    if (!(isObject(value) || isCall) || this.#targets?.has(value) || this.#own?.has(value)) return value;
    const known = this.#proxies?.get(value);
    if (known) return known;
    const isImplicit = this.#followsByDefault && !isBuilder;
    // What another control stands for is scheduled already.
    if (isImplicit && targetBehind(value)) return value;
    const library = libraryOf(value);
    const test = { route, isImplicit, named: this.options.methods, isOwn: (part: object) => !!this.#own?.has(part) };
    const isHandle = isCall || library || (place.library ? place.library.isHandle(value) : leadsToCalls(value, test));
    if (!isHandle) return value;
    const proxy = this.standFor(value, {
      ...place,
      library: library ?? place.library,
      isImplicit: isImplicit || place.isImplicit,
    });
    (this.#proxies ??= new WeakMap()).set(value, proxy);
    (this.#targets ??= new WeakMap()).set(proxy, value);
    return proxy;
  }

  /** Runs a method that is not scheduled, and makes sure that it was as synchronous as it looked. */
  #watch(place: Place, { name, key, method, self, args, follow }: Invocation, why?: string): unknown {
    const before = resourcesMade();
    const result = method.apply(self, this.calls.withListeners(key, args as unknown[]));
    if (result === self) {
      place.chain?.push(...args);
      return result;
    }
    const escape = (how: string): void => void (place.isImplicit || this.calls.escape(name, how));
    const began = (): boolean => resourcesMade() > before;
    const advice = (): string =>
      why ?? `so it was not scheduled: add { methods: [${JSON.stringify(key)}] } to the options of "${this.name}"`;
    const isLazy = isThenable(result) && !(result instanceof Promise) && !began();
    if (isThenable(result) && !isLazy) {
      escape(`returned a promise but is not declared async, ${advice()}`);
      return follow && result instanceof Promise ? result.then(follow) : result;
    }
    if (hasMethod(result, Symbol.asyncIterator) && !isLazy) {
      escape("returned a stream or an async iterator, which is not scheduled: declare it async *");
      return result;
    }
    if (mayTakeAnswer(args.at(-1)) && !TAKES_LISTENER.test(key) && !isObject(result) && began()) {
      escape(`took a callback and began asynchronous work, ${advice()}`);
    }
    // `db.select()` is no thenable until its `from()`, and must not take the query out of sight.
    const isUnfinished = why !== undefined || (place.chain ? !isThenable(self) : isBuilderOf(place.library, result));
    if (!isReference(result) || (!isLazy && !follow && !isUnfinished)) return result;
    const chain = [...(place.chain ?? []), ...args];
    const source = place.source ?? (this.run.plan.sources ? sourceOf(callerFrame(), this.run.host.root) : undefined);
    const { library, isImplicit } = place;
    const next = { name: place.chain ? place.name : name, follows: !!follow, library, isImplicit, chain, source };
    return this.#follow(result, next, "returned", isLazy || (isUnfinished && !isImplicit));
  }

  /** A lazy thenable does nothing until it is awaited, so that is its call. */
  #runBuilder(place: Place, invocation: Invocation): unknown {
    const { name, chain, source, follows } = place;
    const { key, self, args } = invocation;
    const follow = follows ? this.#followerOf(place) : undefined;
    const call = { ...invocation, name, input: chain!, source, follow };
    if (!AWAITS.has(key)) return this.calls.make(call);
    const outcome = this.calls.make({
      ...call,
      args: [],
      contents: undefined,
      method: () => Promise.resolve(self),
    }) as Promise<unknown>;
    return Reflect.apply(Reflect.get(outcome, key), outcome, args);
  }

  /** Each item of an async generator is a call. To take one twice, or to lose one, would be no fault of a network's. */
  #iterate(invocation: Invocation): AsyncGenerator {
    const { method, self, args } = invocation;
    const generator = method.apply(self, args as unknown[]) as AsyncGenerator;
    const next = generator.next.bind(generator);
    const call = {
      ...invocation,
      input: args,
      contents: undefined,
      follow: undefined,
      faults: ["reject", "delay", "drop"],
    };
    generator.next = (...given) => this.calls.make({ ...call, method: next as Callable, args: given }) as never;
    return generator;
  }
}
