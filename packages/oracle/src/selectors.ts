import { type Action, BadInput, type Call, type Event, type Fault, type Observation } from "#evidence";

/** Picks events out of a run. */
export interface Selector<E extends Event = Event> {
  /** How messages name it, such as `actions("withdraw")`. */
  readonly label: string;
  /** Looks only at fields that are never gaps or secrets. */
  readonly matches: (event: Event) => boolean;
  /** Users' tests, which the oracle runs under guard. */
  readonly filters: readonly ((event: never) => boolean)[];
  /** Narrows the selection to the events that pass the test. */
  where(test: (event: E) => boolean): Selector<E>;
}

/** A selector for a driver's or a format's own events. */
export function selector<E extends Event>(
  label: string,
  matches: (event: Event) => boolean,
  filters: Selector["filters"] = [],
): Selector<E> {
  return {
    label,
    matches,
    filters,
    where: (test) => selector(`${label}.where(…)`, matches, [...filters, needFunction(test, `${label}.where`)]),
  };
}

function ofKind<E extends Event>(kind: E["kind"], name: string | undefined): Selector<E> {
  if (name === undefined) return selector(`${kind}s()`, (event) => event.kind === kind);
  return selector(`${kind}s(${JSON.stringify(name)})`, (event) => event.kind === kind && event.name === name);
}

/** The actions of this name, or all actions. */
export const actions = <I = unknown, O = unknown>(name?: string): Selector<Action<I, O>> => ofKind("action", name);

/** The observations of this name, or all observations. */
export const observations = <T = unknown>(name?: string): Selector<Observation<T>> => ofKind("observation", name);

/** The calls of this name, such as `store.get` or `fs.writeFile`; with no name, all the controlled calls. */
export const calls = <I extends unknown[] = unknown[], O = unknown>(name?: string): Selector<Call<I, O>> =>
  selector(
    `calls(${name === undefined ? "" : JSON.stringify(name)})`,
    (event) =>
      event.kind === "call" && (name === undefined ? !event.io : event.name === name && event.inside === undefined),
  );

/** The injected faults of this kind, such as `lose-reply`, or all of them. */
export const faults = (name?: string): Selector<Fault> => ofKind("fault", name);

/** Every event, for a rule that relates several kinds. */
export const events = (): Selector => selector("events()", () => true);

export function needFunction<F>(value: F, owner: string): F {
  if (typeof value !== "function") throw new BadInput(`${owner}() needs a function, and got ${typeof value}`);
  return value;
}

export function needSelector<S>(value: S, owner: string): S {
  if (typeof (value as Partial<Selector> | undefined)?.matches !== "function") {
    throw new BadInput(`${owner}() needs a selector, such as actions("name") or observations("name")`);
  }
  return value;
}
