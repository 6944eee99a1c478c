import type { Action } from "#evidence";
import type { Reading } from "../reading.js";
import type { History } from "./history.js";
import { attempt, type Interpretation } from "./interpretation.js";
import { EAGER, type Machine } from "./machine.js";
import { stepwiseMachine } from "./machines/stepwise.js";
import { type Model, Undecidable } from "./model.js";
import { type Definition, operationOf } from "./models.js";
import type { Operation } from "./operation.js";
import { ILLEGAL } from "./rules.js";
import { fingerprint, numberIn, Representatives } from "./values.js";

const FEW_OPERATIONS = 24;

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
  const meaning = (action: Action): Operation => operationOf(definition, action, values);
  const operations = history.actions.map((action) => readTrusted(reading, action, meaning));
  const init = definition.rules(model.init, values).state();
  const plainMachine = (): Machine => {
    const kinds = new Map<string, number>();
    const numbers = new Map<unknown, number>();
    return stepwiseMachine({
      init,
      traits: operations.map(({ verb }) => (verb === "read" || verb === "nothing" ? EAGER : 0)),
      kinds: operations.map(({ verb, value, to }) =>
        numberIn(kinds, `${verb} ${numberIn(numbers, value)} ${numberIn(numbers, to)}`),
      ),
      identify: (state) => fingerprint(model.key ? model.key(state) : state, false),
      next(state, op) {
        const replica = definition.rules(state, values);
        return replica.apply(operations[op]!) ? [replica.state()] : [];
      },
    });
  };
  const fast = definition.compile(operations, init, history);
  return {
    machine: fast ?? plainMachine(),
    // A fast machine merges states and skips moves, so it cannot list every state that was possible.
    plainer: () => (fast && operations.length <= FEW_OPERATIONS ? plainMachine() : undefined),
    replay(order) {
      const replica = definition.rules(init, values);
      for (let at = 0; at < order.length; at++) if (!replica.apply(operations[order[at]!.op]!)) return ILLEGAL;
      return replica.state();
    },
  };
}
