import { types } from "node:util";
import { type Event, messageOf, type Run } from "#evidence";
import { doubt, type RunJudgement } from "./claim.js";
import { guard, type Trap } from "./guard.js";
import { type FieldUse, fieldUseOf, type Subject } from "./missing-fields.js";
import type { Selector } from "./selectors.js";

/** What `Reading.attempt` returns when a user's function gave no usable answer. */
export const UNREADABLE = Symbol("unreadable");

/** One claim's look at one run. All users' functions run through it, and it keeps the first reason for doubt. */
export class Reading {
  doubt: RunJudgement | undefined;
  #sprung = false;

  constructor(readonly run: Run) {}

  readonly #trap: Trap = (reason, what, id) => {
    this.#sprung = true;
    this.doubt ??= doubt(reason, `the test read ${what}`, [id]);
    throw new Error(`read ${what}`);
  };

  /** The count of secrets is written at a run's end, so a run that has no end may hold placeholders all the same. */
  get mayHoldSecrets(): boolean {
    return this.run.secrets > 0 || !this.run.complete;
  }

  /** A copy of an event that is safe to hand to a user's function inside `attempt`. */
  guard<E extends Event>(event: E): E {
    return guard(event, this.mayHoldSecrets, this.#trap);
  }

  /** The selected events, as recorded. An event whose filter gave no answer is left out, and leaves a doubt. */
  select<E extends Event>({ matches, filters }: Selector<E>): E[] {
    const selected = this.run.events.filter(matches) as E[];
    if (filters.length === 0) return selected;
    return selected.filter((event) => filters.every((filter) => this.test(filter as (event: E) => boolean, event)));
  }

  /** Runs a user's function. Catching the trap's error does not hide that it was sprung. */
  attempt<T>(cites: number[], call: () => T): T | typeof UNREADABLE {
    this.#sprung = false;
    try {
      const result = call();
      if (typeof result !== "object" || !types.isPromise(result)) return this.#sprung ? UNREADABLE : result;
      result.catch(() => undefined);
      return this.reject("returned a promise: a test must not be async", cites);
    } catch (error) {
      return this.reject(`threw: ${messageOf(error)}`, cites);
    }
  }

  /** What a test that was given these events, one at a time, made of their fields. */
  fieldsRead<E extends Event>(test: (event: E) => unknown, given: readonly E[], matched = given): FieldUse {
    return fieldUseOf(test, this.#subjects(given), matched);
  }

  *#subjects(events: readonly Event[]): Iterable<Subject> {
    for (const event of events) yield { id: event.id, copy: () => this.guard(event) };
  }

  /** Notes that a user's function gave an answer that cannot be used. */
  reject(what: string, cites: number[]): typeof UNREADABLE {
    this.doubt ??= doubt("predicate-error", `the test ${what}`, cites);
    return UNREADABLE;
  }

  /** A user's test of one event; `undefined` if it gave no answer. */
  test<E extends Event>(test: (event: E) => boolean, event: E): boolean | undefined {
    const result: unknown = this.attempt([event.id], () => test(this.guard(event)));
    if (typeof result === "boolean") return result;
    if (result !== UNREADABLE)
      this.reject(`returned ${result === null ? null : typeof result}, not a boolean`, [event.id]);
    return undefined;
  }
}
