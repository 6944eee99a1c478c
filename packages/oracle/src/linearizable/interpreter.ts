/** Turns a model into what the check of one partition needs. */
import type { Action } from "#evidence";
import { doubt } from "../claim.js";
import { type Reading, UNREADABLE } from "../reading.js";
import type { History } from "./history.js";
import { EAGER, type Machine, type Placement } from "./machine.js";
import { stepwiseMachine } from "./machines/stepwise.js";
import { type Model, Undecidable } from "./model.js";
import { type Definition, operationOf } from "./models.js";
import { ILLEGAL } from "./rules.js";
import { copyOf, fingerprint, numberIn, Representatives } from "./values.js";

export interface Interpretation {
  machine: Machine;
  /** The state that an order leaves, or `ILLEGAL`. It asks the model afresh, and never the machine. */
  replay(order: readonly Placement[]): unknown;
}

/** Runs a user's function, and throws `Undecidable` if it gives no usable answer. */
export function attempt<T>(reading: Reading, cites: number[], call: () => T): T {
  const result = reading.attempt(cites, call);
  if (result !== UNREADABLE) return result;
  const { reason, message, cites: cited } = reading.doubt!;
  throw new Undecidable(doubt(reason, message.replace(/^the test/, "the model"), cited));
}

/** Reads an action for a built-in model. Only a run with secrets pays for the guard: gaps show by themselves. */
export function readTrusted<T>(reading: Reading, action: Action, read: (action: Action) => T): T {
  try {
    return reading.run.secrets === 0 ? read(action) : attempt(reading, [action.id], () => read(reading.guard(action)));
  } catch (error) {
    throw error instanceof Undecidable ? new Undecidable({ ...error.judgement, cites: [action.id] }) : error;
  }
}

export function interpretBuiltIn(
  definition: Definition,
  model: Model,
  history: History,
  reading: Reading,
): Interpretation {
  const values = new Representatives();
  const meaning = (action: Action): ReturnType<typeof operationOf> => operationOf(definition, action, values);
  const operations = history.actions.map((action) => readTrusted(reading, action, meaning));
  const init = definition.rules(model.init, values).state();
  const plainMachine = (): Machine => {
    const kinds = new Map<string, number>();
    const numbers = new Map<unknown, number>();
    return stepwiseMachine({
      init,
      traits: operations.map(({ verb }) => (verb === "read" || verb === "nothing" ? EAGER : 0)),
      kinds: operations.map(({ verb, value }) => numberIn(kinds, verb + numberIn(numbers, value))),
      identify: (state) => fingerprint(model.key ? model.key(state) : state, false),
      next(state, op) {
        const replica = definition.rules(state, values);
        return replica.apply(operations[op]!) ? [replica.state()] : [];
      },
    });
  };
  return {
    machine: definition.compile(operations, init, history) ?? plainMachine(),
    replay(order) {
      const replica = definition.rules(init, values);
      for (let at = 0; at < order.length; at++) if (!replica.apply(operations[order[at]!.op]!)) return ILLEGAL;
      return replica.state();
    },
  };
}

/** Every call gets its own copy of the state and of the action, so a `step` may change either. */
export function interpretCustom(model: Model, { actions }: History, reading: Reading): Interpretation {
  const next = (state: unknown, op: number): unknown[] => {
    const action = actions[op]!;
    return attempt(reading, [action.id], () => {
      const states: unknown = model.step(copyOf(state), reading.guard(action));
      if (states instanceof Promise) return states as never;
      if (!Array.isArray(states)) throw new Error("step must return an array of states, such as [next] or []");
      return states.map((each) => copyOf(each));
    });
  };
  const identify = (state: unknown): string =>
    attempt(reading, [], () => fingerprint(model.key ? model.key(copyOf(state)) : state, true));
  // The search may never need these, and a model that cannot judge one must not pass by that luck.
  actions.forEach((action, op) => action.outcome === "ok" || next(model.init, op));
  return {
    machine: stepwiseMachine({
      init: model.init,
      traits: actions.map(() => 0),
      kinds: actions.map((_, op) => op),
      next,
      identify,
    }),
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
