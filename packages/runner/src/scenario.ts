import { types } from "node:util";
import { BadInput } from "#evidence";
import { type Claims, checkClaims, COMPLETES, completes } from "#oracle";
import { checkFaults, IO_FAULTS, type IoFaults, isCount } from "./sources/faults.js";
import type { Recording, World } from "./world/types.js";

/** What an actor is given. */
export interface ActorContext<S, I> extends Recording {
  system: S;
  input: I;
}

/** What `inspect` is given. An actor that threw has the result `undefined`. */
export interface InspectContext<S, I, R> extends Recording {
  system: S;
  input: I;
  results: { [K in keyof R]: Awaited<R[K]> | undefined };
}

/** A method's type, since the compiler meets an actor that is already typed before it has inferred `S`. */
export type Actors<S, I, R> = { [K in keyof R]: { actor(context: ActorContext<S, I>): R[K] }["actor"] };

/** Actors whose names are known only as the run starts. It gives the compiler a type that does not wait for `R`. */
type Crowd<S, I> = Record<string, (context: ActorContext<S, I>) => unknown>;

/** `I`. Naming `S` makes the compiler settle it first, so that it reaches actors made by `Object.fromEntries`. */
type After<S, I> = [S] extends [unknown] ? I : never;

/** A fast-check arbitrary, by its shape: a CommonJS project sees other classes for it than we do. */
export interface Arbitrary<I> {
  generate(random: never, bias: number | undefined): { readonly value_: I };
}

export interface ScenarioDefinition<S, I, R> {
  name: string;
  /** A fast-check arbitrary. Each run draws one value, and a failure's is shrunk. */
  input?: Arbitrary<I>;
  /** Makes the system under test, fresh for every run. */
  setup(world: World<I>): S | PromiseLike<S>;
  actors: Actors<S, I, R> | ((input: After<S, I>) => Actors<S, I, R> | Crowd<S, I>);
  /** Runs once the actors, and the controlled calls that they started, have ended. */
  inspect?(context: InspectContext<S, I, R>): unknown;
  claims: Claims;
  /** `virtual`, the default, puts timers and order under the scheduler. `real` lets actors run freely. */
  time?: "virtual" | "real";
  /** Runs in a search: by default 1,000, and one with real time. */
  runs?: number;
  /** Wall time for one run, in milliseconds: by default 10,000. */
  timeout?: number;
  /** Faults that may strike in one run: by default 1. */
  maxFaults?: number;
  /** The faults that may strike I/O that nobody wrapped, such as `{ fs: ["reject"] }`. */
  faults?: IoFaults;
  /** The longest `delay` of those, in milliseconds: by default 60,000. */
  maxDelay?: number;
  /** The instant at which virtual time starts: by default the present. */
  now?: Date | number | string;
  /** Lets this many milliseconds pass before `inspect`, and then drops the timers that are left. */
  settle?: number;
  /** A claim that is known to fail. The exit code is 0 only while it does. */
  expectFail?: string;
}

/** A checked definition, with its defaults filled in and `completes` among its claims. */
export interface Scenario extends ScenarioDefinition<unknown, unknown, Record<string, unknown>> {
  readonly [SCENARIO]: true;
  /** Rises with each definition. A module lists its exports by name, and users expect the order they wrote. */
  readonly serial: number;
  input?: import("fast-check").Arbitrary<unknown>;
  time: "virtual" | "real";
  runs: number;
  timeout: number;
}

const SCENARIO: unique symbol = Symbol.for("inquest.scenario");
const FIELDS =
  "name input setup actors inspect claims time runs timeout maxFaults faults maxDelay now settle expectFail".split(" ");
const LONGEST_TIMEOUT = 2 ** 31 - 1;

let defined = 0;

export const isScenario = (value: unknown): value is Scenario =>
  typeof value === "object" && value !== null && SCENARIO in value;

/** Defines a scenario. Give `setup`, `actors` and `inspect` in that order, and their types flow unannotated. */
export function scenario<S, I = undefined, R = Record<string, unknown>>(
  definition: ScenarioDefinition<S, I, R>,
): Scenario {
  const given = (definition ?? {}) as unknown as Scenario;
  if (typeof given.name !== "string" || given.name.trim() === "") throw new BadInput("a scenario needs a name");
  const owner = `scenario "${given.name}"`;
  const { input, setup, actors, inspect, time = "virtual", timeout = 10_000, maxFaults = 1, expectFail } = given;
  const { runs = time === "real" ? 1 : 1000 } = given;
  const need = (holds: boolean, what: string): void => {
    if (!holds) throw new BadInput(`${owner}: ${what}`);
  };

  for (const key of Object.keys(given))
    need(
      FIELDS.includes(key) || (key === "serial" && isScenario(given)),
      `"${key}" is not one of ${FIELDS.join(", ")}`,
    );
  need(input === undefined || typeof input?.generate === "function", "input must be a fast-check arbitrary");
  need(typeof setup === "function", "setup must be a function that returns the system");
  need(inspect === undefined || typeof inspect === "function", "inspect must be a function");
  need(time === "virtual" || time === "real", 'time must be "virtual" or "real"');
  need(Number.isSafeInteger(runs) && runs >= 1, "runs must be a whole number of 1 or more");
  need(typeof timeout === "number" && timeout > 0 && timeout <= LONGEST_TIMEOUT, "timeout must be 1 ms to 24 days");
  need(isCount(maxFaults), "maxFaults must be a whole number of 0 or more");
  const { faults = {}, now, settle = 0 } = given;
  need(Number.isFinite(settle) && settle >= 0, "settle must be 0 ms or more");
  need(now === undefined || (now !== null && !Number.isNaN(new Date(now).getTime())), "now must be a date");
  need(
    typeof faults === "object" && faults !== null && !Array.isArray(faults),
    'faults must be like { fs: ["reject"] }',
  );
  for (const [kind, names] of Object.entries(faults)) {
    need(
      Object.hasOwn(IO_FAULTS, kind),
      `faults names "${kind}", which is not one of ${Object.keys(IO_FAULTS).join(", ")}`,
    );
    checkFaults(`${owner}, on ${kind}`, names, IO_FAULTS[kind as keyof IoFaults]);
  }
  const hasFaults = Object.keys(faults).length > 0;
  need(
    time === "virtual" || (now === undefined && !hasFaults),
    'now and faults need virtual time: remove time: "real"',
  );
  if (typeof actors !== "function") checkActors(actors, owner);
  need(!Object.hasOwn(checkClaims(given.claims, owner), COMPLETES) || isScenario(given), `"${COMPLETES}" is built in`);
  const claims = { ...given.claims, [COMPLETES]: completes };
  need(expectFail === undefined || Object.hasOwn(claims, expectFail), `expectFail names no claim: "${expectFail}"`);
  return { ...given, [SCENARIO]: true, serial: defined++, claims, time, runs, timeout };
}

type Actor = (context: ActorContext<unknown, unknown>) => unknown;

/** Checks that a user's value is `{ name: actor }`, with at least one actor. */
export function checkActors(actors: unknown, owner: string): [name: string, actor: Actor][] {
  const entries = typeof actors === "object" && actors !== null ? Object.entries(actors) : [];
  if (entries.length === 0) throw new BadInput(`${owner} has no actors: give { name: ({ system }) => … }`);
  const stray = entries.find(([, actor]) => typeof actor !== "function");
  if (stray) throw new BadInput(`${owner}: the actor "${stray[0]}" is not a function`);
  // Calling one would run none of its body.
  const generator = entries.find(([, actor]) => types.isGeneratorFunction(actor));
  if (generator) throw new BadInput(`${owner}: the actor "${generator[0]}" is a generator: make it an async function`);
  return entries as [string, Actor][];
}
