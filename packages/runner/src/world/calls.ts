/** Turns one call of a controlled method into a scheduled call. */
import type { Outcome } from "#evidence";
import { isThenable } from "../shapes.js";
import type { Execution } from "../run/execution.js";
import { classified, isInjected, serverOutcome } from "../record/outcomes.js";
import type { CallSpec } from "../sources/scheduled-call.js";
import { currentScope, type Scope } from "../sources/scope.js";
import { asTheyWere, type Contents } from "./arguments.js";
import { Answer, CallbackCall, listenerOf, runAsCaller, whenGone } from "./callbacks.js";
import type { Driver } from "./driver.js";
import type { Library, Request } from "./libraries/library.js";
import { type Callable, isCallback, isDeclaredAsync, mayTakeAnswer } from "../shapes.js";
import type { ControlOptions } from "./types.js";

export interface Invocation extends Request {
  /** The event's name. */
  name: string;
  method: Callable;
  library: Library | undefined;
  /** The faults that make sense for it, if not all do. */
  faults?: readonly string[];
  /** What to record, if not the arguments. */
  input?: readonly unknown[];
  /** Where it was built, if that is known. */
  source?: string | undefined;
  made?: CallSpec<unknown>["made"];
  /** The plain data in its arguments, as it was when the call was made. */
  contents: Contents | undefined;
  /** Its object was followed though nobody asked for that. */
  isImplicit: boolean | undefined;
  /** Brings the result and the callbacks' arguments under control. */
  follow: ((value: unknown) => unknown) | undefined;
}

const ONE_WAY_FAULTS = ["delay", "drop", "duplicate"];
/** Work that a caller hands over cannot cross a network twice. */
const FAULTS_WITH_WORK = ["reject", "lose-reply", "delay", "drop"];
/** Methods that find a listener by its identity. */
const REMOVES_LISTENER = /^(?:off|un(?:sub|listen|watch|reg|bind)|remove)/;

const asItIs = (value: unknown): unknown => value;

export class Calls {
  readonly channel: ReturnType<Driver["channel"]>;
  /** The method of each call of ours whose effect has begun, if anyone will ask. */
  keys: WeakMap<object, string> | undefined;
  /** What the callee was last given in place of each function. */
  #given: WeakMap<Callable, Callable> | undefined;
  /** The caller's function behind each of those. */
  #behind: WeakMap<object, Callable> | undefined;
  /** Those that do nothing but follow their arguments. One serves every call, so the callee can tell it again. */
  #followers: WeakMap<Callable, Callable> | undefined;
  /** Functions that the callee holds as they are. */
  #listeners: WeakSet<Callable> | undefined;
  #escaped: Set<string> | undefined;

  constructor(
    private readonly run: Execution,
    private readonly driver: Driver,
    name: string,
    private readonly options: ControlOptions,
  ) {
    this.channel = driver.channel(name, options);
  }

  /** Records, once for each name, that asynchronous work went around the scheduler. */
  escape(name: string, how: string): void {
    if (!this.channel.schedules || this.#escaped?.has(name)) return;
    (this.#escaped ??= new Set()).add(name);
    this.driver.uncontrolled(`${name} ${how}`);
  }

  callbackBehind(given: object): Callable | undefined {
    return this.#behind?.get(given);
  }

  /** The arguments for a method that is not scheduled. A background task's listeners live and die with it. */
  withListeners(key: string, args: unknown[]): unknown[] {
    if (!args.some(isCallback)) return args;
    const scope = this.run.scopeFor();
    return args.map((arg) => {
      if (!isCallback(arg)) return arg;
      if (!this.#followers?.has(arg)) (this.#listeners ??= new WeakSet()).add(arg);
      if (REMOVES_LISTENER.test(key)) return this.#given?.get(arg) ?? arg;
      return scope.task.role === "background" && !scope.call
        ? this.#give(arg, listenerOf(scope, arg))
        : (this.#followers?.get(arg) ?? arg);
    });
  }

  /** Sends a message: the caller goes on at once, and the effect is a step. */
  send(invocation: Invocation): unknown {
    const { method, self, args } = invocation;
    if (!this.channel.schedules) return method.apply(self, args as unknown[]);
    const spec = this.#specOf(invocation, () => method.apply(self, argumentsOf(invocation)));
    void this.channel.call({ ...spec, oneWay: true, faults: ONE_WAY_FAULTS });
    return isDeclaredAsync(method) ? Promise.resolve() : undefined;
  }

  make(invocation: Invocation): unknown {
    const { method, self, args, follow } = invocation;
    if (args.some(isCallback)) return this.#withCallbacks(invocation);
    if (!this.channel.schedules) return followed(method.apply(self, args as unknown[]), follow ?? asItIs);
    const spec = this.#specOf(invocation, () => method.apply(self, argumentsOf(invocation)));
    spec.present = follow;
    return this.#schedule(invocation, spec);
  }

  #withCallbacks(invocation: Invocation): unknown {
    const { name, method, self, key, args, follow = asItIs } = invocation;
    const caller = this.run.scopeFor();
    const last = args.at(-1);
    const mayAnswer = mayTakeAnswer(last) && !isDeclaredAsync(method) && key !== "transaction";
    const isAsked = invocation.follow !== undefined && this.options.follow !== undefined;
    const keepsScope = !isAsked && !mayAnswer && caller.task.role !== "background" && key !== "transaction";
    const handOver = (): unknown[] => {
      const given = argumentsOf(invocation);
      if (REMOVES_LISTENER.test(key) && !mayAnswer) return this.withListeners(key, given);
      return given.map((arg) => {
        if (!isCallback(arg)) return arg;
        return keepsScope ? this.#following(arg, follow) : this.#give(arg, this.#asCallers(caller, arg, follow));
      });
    };
    const effect = (): unknown => method.apply(self, handOver());
    if (!this.channel.schedules) return followed(effect(), follow);
    if (!mayAnswer) {
      const spec = { ...this.#specOf(invocation, effect), faults: FAULTS_WITH_WORK, connection: undefined };
      return followed(this.#schedule(invocation, spec), follow);
    }
    const call = new CallbackCall(
      last as Callable,
      () => void (invocation.isImplicit || this.escape(name, "called back more than once, which is not scheduled")),
    );
    const spec = this.#specOf({ ...invocation, args: args.slice(0, -1) }, () => {
      const given = handOver();
      return call.attempt((ours) => method.call(self, ...given.slice(0, -1), ours), given.at(-1) as Callable);
    });
    const { output = asItIs } = spec;
    return call.conclude(this.#schedule(invocation, { ...spec, output: (result) => output(valueOf(result)) }), follow);
  }

  /** It is made inside the effect, and so knows its call. */
  #asCallers(caller: Scope, callback: Callable, follow: (value: unknown) => unknown): Callable {
    const call = this.channel.schedules ? currentScope()?.call : undefined;
    const isListener = (): boolean => caller.task.role === "background" && call?.arrived === true;
    return new Proxy(callback, {
      apply: (_callback, self: unknown, args: unknown[]) => {
        const given = args.map(follow);
        if (isListener()) return listenerOf(caller, callback).apply(self, given);
        // What `setup` subscribed runs as whoever sets it off.
        return call ? runAsCaller(caller, call, () => callback.apply(self, given)) : callback.apply(self, given);
      },
    });
  }

  #give(callback: Callable, replacement: Callable): Callable {
    (this.#given ??= new WeakMap()).set(callback, replacement);
    (this.#behind ??= new WeakMap()).set(replacement, callback);
    return replacement;
  }

  #following(callback: Callable, follow: (value: unknown) => unknown): Callable {
    if (follow === asItIs || callback.length === 0 || this.#listeners?.has(callback)) return callback;
    const followers = (this.#followers ??= new WeakMap<Callable, Callable>());
    if (!followers.has(callback)) {
      const apply = (_callback: Callable, self: unknown, args: unknown[]): unknown =>
        callback.apply(self, args.map(follow));
      followers.set(callback, this.#give(callback, new Proxy(callback, { apply })));
    }
    return followers.get(callback)!;
  }

  #specOf(invocation: Invocation, act: () => unknown): CallSpec<unknown> {
    const { name, key, self, library, source, made, input = invocation.args } = invocation;
    const { classify, atomic } = this.options;
    const { keys } = this;
    const effect = keys ? () => (keys.set(currentScope()!.call!, key), act()) : act;
    if (!library)
      return { name, input, source, classify, effect, made, atomic, overlaps: "both", faults: invocation.faults };
    const caller = this.run.scopeFor();
    return {
      name,
      source,
      made,
      atomic,
      input: library.input?.(invocation) ?? input,
      effect: library.lease ? () => leased(effect(), library, caller) : effect,
      classify: (error): Outcome | undefined =>
        // What a transaction throws may be its callback's own error.
        classified(classify, error) ??
        (key === "transaction" ? undefined : (serverOutcome(error) ?? library.classify?.(error, invocation))),
      connection: library.connection?.(self),
      repliesInTurn: library.isOnSocket?.(self),
      ...(library.output && { output: library.output }),
      faults: library.faults?.(invocation),
    };
  }

  #schedule({ library, self }: Invocation, spec: CallSpec<unknown>): Promise<unknown> {
    const outcome = this.channel.call(spec);
    if (!library?.struck) return outcome;
    return outcome.catch((error: unknown) => {
      if (isInjected(error)) library.struck!(self);
      throw error;
    });
  }
}

function argumentsOf(invocation: Invocation): unknown[] {
  if (invocation.contents) invocation.args = asTheyWere(invocation.args, invocation.contents);
  return invocation.args as unknown[];
}

function valueOf(result: unknown): unknown {
  if (!(result instanceof Answer)) return result;
  const [first, second] = result.args;
  return first ?? second;
}

const followed = (result: unknown, follow: (value: unknown) => unknown): unknown =>
  result instanceof Promise && follow !== asItIs ? result.then(follow) : follow(result);

/** A client that was checked out goes back if its holder crashes, or is still at work when the run ends. */
function leased(result: unknown, library: Library, holder: Scope): unknown {
  if (!isThenable(result)) return result;
  return Promise.resolve(result).then((value) => {
    const giveBack = library.lease!(valueOf(value));
    if (giveBack && (holder.task.dead || holder.run.phase === "ended")) giveBack();
    else if (giveBack) whenGone(holder, giveBack);
    return value;
  });
}
