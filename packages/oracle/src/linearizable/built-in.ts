import { type Action, isGap } from "#evidence";
import type { History } from "./history.js";
import type { Machine } from "./machine.js";
import { type Model, Undecidable } from "./model.js";
import type { Operation, OperationInput, Word } from "./operation.js";
import type { Rules } from "./rules.js";
import { gapIn, Representatives } from "./values.js";

/** A model over inputs `{ f, key, value }`. `{ ...model, init }` gives it another first value. */
export interface BuiltInModel<S = unknown> extends Model<S> {
  /** Why the model cannot judge this action, if it cannot. */
  unknownOperation(action: Pick<Action, "input">): string | undefined;
}

/** What the checker knows of a built-in model, beyond what `Model` says. */
export interface Definition {
  name: string;
  words: Map<unknown, Word>;
  rules: Rules;
  /** What `init` must be, if not just anything. */
  starts?: Word["needs"];
  /** As a model's `key`. */
  key?(state: unknown): unknown;
  /** A fast machine, unless the history is of a sort that it cannot take. */
  compile(operations: Operation[], init: unknown, history: History): Machine | undefined;
}

/** By `step`, which a copy with another `init` still has. */
const definitions = new WeakMap<object, Definition>();

export const definitionOf = (model: Model): Definition | undefined => definitions.get(model.step);

export const byKey = (action: Action): unknown => (action.input as OperationInput).key;

export function unknownOperation({ name, words }: Definition, input: unknown): string | undefined {
  const { f, value } = (input ?? {}) as Partial<OperationInput>;
  const word = words.get(f);
  if (word) {
    if (!word.needs || word.needs.test(value) || isGap(value)) return undefined;
    return `the ${name} model needs ${word.needs.what} as the value of "${f}"`;
  }
  if (typeof f !== "string") return `the ${name} model needs an input { f, key, value }, where f names the operation`;
  return `the ${name} model does not know the operation ${JSON.stringify(f)}; it knows ${[...words.keys()].join(", ")}`;
}

/** The meaning of an action that the model knows. */
export function operationOf({ words }: Definition, action: Action, values: Representatives): Operation {
  const { f, value } = action.input as OperationInput;
  const word = words.get(f)!;
  if (word.needs && isGap(value)) throw new Undecidable(gapIn(value));
  return word.meaning(value, action, values);
}

export function builtIn<S>(init: S, definition: Definition): BuiltInModel<S> {
  const step = (state: S, action: Action): S[] => {
    const complaint = unknownOperation(definition, action.input);
    if (complaint !== undefined) throw new Error(complaint);
    const values = new Representatives();
    const replica = definition.rules(state, values);
    return replica.apply(operationOf(definition, action, values)) ? [replica.state() as S] : [];
  };
  definitions.set(step, definition);
  return Object.freeze({
    init,
    step,
    partition: byKey,
    ...(definition.key && { key: definition.key }),
    unknownOperation: ({ input }: Pick<Action, "input">) => unknownOperation(definition, input),
  });
}
