import type { Action } from "#evidence";
import type { Reading } from "../reading.js";
import type { History } from "./history.js";
import { attempt, type Interpretation } from "./interpretation.js";
import type { Machine } from "./machine.js";
import { stepwiseMachine } from "./machines/stepwise.js";
import { type Model, Undecidable } from "./model.js";
import { ILLEGAL } from "./rules.js";
import { copyOf, fingerprint, numberIn } from "./values.js";

/** The fields in which actions of one kind agree. */
const SHARED = new Set(["kind", "name", "input", "outcome", "output", "error"]);

/**
 * A user's model. Every call gets its own copy of the state and of the action, so a `step` may change either.
 *
 * Actions that differ only in who made them and when are taken to be of one kind, until `step` is seen to read such a
 * field, as a lock with an owner would. Then the check starts again with `distinct`.
 */
export function interpretCustom(model: Model, history: History, reading: Reading, distinct = false): Interpretation {
  const { actions } = history;
  let readsMore = false;
  const watched = (action: Action): Action =>
    new Proxy(action, {
      get(target, field) {
        readsMore ||= typeof field === "string" && !SHARED.has(field);
        return Reflect.get(target, field);
      },
    });
  const next = (state: unknown, op: number): unknown[] => {
    const action = actions[op]!;
    return attempt(reading, [action.id], () => {
      const guarded = reading.guard(action);
      const states: unknown = model.step(copyOf(state), distinct ? guarded : watched(guarded));
      if (states instanceof Promise) return states as never;
      if (!Array.isArray(states)) throw new Error("step must return an array of states, such as [next] or []");
      return states.map((each) => copyOf(each));
    });
  };
  const kinds = distinct ? [...actions.keys()] : kindsOf(actions);
  const machineBy = (key: Model["key"]): Machine =>
    stepwiseMachine({
      init: model.init,
      traits: actions.map(() => 0),
      kinds,
      next,
      identify: (state) => attempt(reading, [], () => fingerprint(key ? key.call(model, copyOf(state)) : state, true)),
    });
  const correction = (): Interpretation | undefined =>
    readsMore ? interpretCustom(model, history, reading, true) : undefined;

  // The search may never need these, and a model that cannot judge one must not pass by that luck.
  actions.forEach((action, op) => action.outcome === "ok" || next(model.init, op));
  return {
    machine: machineBy(model.key),
    correction,
    // A key that merges states which differ could hide the only legal order.
    plainer: () => model.key && machineBy(undefined),
    replay(order) {
      let state = model.init;
      for (const { op, choice } of order) {
        const states = next(state, op);
        if (choice >= states.length) return ILLEGAL;
        state = states[choice];
      }
      return state;
    },
  };
}

function kindsOf(actions: readonly Action[]): number[] {
  const kinds = new Map<string | number, number>();
  return actions.map(({ name, input, outcome, output, error }, op) => {
    try {
      return numberIn(kinds, fingerprint([name, input, outcome, output, error], true));
    } catch (gap) {
      // A gap matters only if the model reads it, which the guard will tell.
      if (gap instanceof Undecidable) return numberIn(kinds, op);
      throw gap;
    }
  });
}
