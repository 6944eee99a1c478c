import type { History } from "./history.js";
import type { Interpretation } from "./interpretation.js";
import { EAGER, type Machine } from "./machine.js";
import { stepwiseMachine } from "./machines/stepwise.js";
import { citing, type Model } from "./model.js";
import { type Definition, operationOf } from "./built-in.js";
import type { Operation } from "./operation.js";
import { ILLEGAL } from "./rules.js";
import { fingerprint, numberIn, Representatives } from "./values.js";

const FEW_OPERATIONS = 24;

/** A built-in model. It needs no guard: it changes nothing, and each value that it reads is checked as it is read. */
export function interpretBuiltIn(
  definition: Definition,
  model: Model,
  history: History,
  secrets: boolean,
): Interpretation {
  const values = new Representatives(secrets);
  const { actions } = history;
  const operations: Operation[] = [];
  try {
    for (let op = 0; op < actions.length; op++) operations.push(operationOf(definition, actions[op]!, values));
  } catch (error) {
    throw citing(error, actions[operations.length]!);
  }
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
      identify: (state) => fingerprint(definition.key?.(state) ?? state, false),
      next(state, op) {
        const replica = definition.rules(state, values);
        return replica.apply(operations[op]!) ? [replica.state()] : [];
      },
    });
  };
  const fast = definition.compile(operations, init, history);
  return {
    machine: fast ?? plainMachine(),
    plain: plainMachine,
    // A fast machine merges states and skips moves, so it cannot list every state that was possible.
    plainer: () => (fast && operations.length <= FEW_OPERATIONS ? plainMachine() : undefined),
    replay(order) {
      const replica = definition.rules(init, values);
      for (let at = 0; at < order.length; at++) if (!replica.apply(operations[order[at]!.op]!)) return ILLEGAL;
      return replica.state();
    },
  };
}
