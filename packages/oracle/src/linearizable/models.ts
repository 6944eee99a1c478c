import { type Action, isGap } from "#evidence";
import type { History } from "./history.js";
import type { Machine } from "./machine.js";
import { counterMachine } from "./machines/counter.js";
import { queueMachine } from "./machines/queue.js";
import { registerMachine } from "./machines/register.js";
import { setMachine } from "./machines/set.js";
import { textMachine } from "./machines/text.js";
import { type Model, Undecidable } from "./model.js";
import {
  ACQUIRE,
  CAS,
  DEQUEUE,
  isCollection,
  type Operation,
  type OperationInput,
  READ_MEMBERS,
  reading,
  RELEASE,
  taking,
  type Word,
} from "./operation.js";
import { cellRules, queueRules, type Rules, setRules } from "./rules.js";
import { fingerprint, gapIn, Representatives } from "./values.js";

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

function builtIn<S>(init: S, definition: Definition, key?: (state: S) => unknown): BuiltInModel<S> {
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
    ...(key && { key }),
    unknownOperation: ({ input }: Pick<Action, "input">) => unknownOperation(definition, input),
  });
}

/** Each entry is the spellings of one word, with spaces between. */
const vocabulary = (entries: Record<string, Word>): Definition["words"] =>
  new Map(Object.entries(entries).flatMap(([spellings, word]) => spellings.split(" ").map((f) => [f, word] as const)));

const isNil = (value: unknown): boolean => value === undefined || value === null;

const TEXT = { what: "a string", test: (value: unknown) => typeof value === "string" };
const NUMBER = { what: "a number", test: (value: unknown) => isNil(value) || Number.isFinite(value) };
const LIST = { what: "an array", test: (value: unknown) => isNil(value) || isCollection(value) };
const ITEMS = {
  what: "an array with no nil",
  test: (value: unknown) => isNil(value) || (isCollection(value) && ![...value].some(isNil)),
};
const BOOLEAN = { what: "true (held) or false", test: (value: unknown) => isNil(value) || typeof value === "boolean" };
const NOT_NIL = { what: "something other than nil", test: (value: unknown) => !isNil(value) };
const REGISTER_WORDS = { "read get": reading(null), "write put set": taking("write") };

const casRegister = builtIn<unknown>(null, {
  name: "cas-register",
  words: vocabulary({ ...REGISTER_WORDS, "cas compare-and-set": CAS }),
  rules: cellRules(null),
  compile: registerMachine,
});

/** The built-in models. Each checks every `key` by itself. */
export const models = Object.freeze({
  /** `read` and `write`, from nil. */
  register: builtIn<unknown>(null, {
    name: "register",
    words: vocabulary(REGISTER_WORDS),
    rules: cellRules(null),
    compile: registerMachine,
  }),
  /** `read`, `write` and `cas`, from nil. A `cas` whose output is `false` saw another value. */
  "cas-register": casRegister,
  casRegister,
  /** `get`, `put` and `append`, from `""`, for which nil also stands. */
  kv: builtIn<unknown>("", {
    name: "kv",
    words: vocabulary({
      "get read": reading(""),
      "put write set": taking("write", undefined, ""),
      append: taking("append", TEXT),
    }),
    rules: cellRules(""),
    compile: (operations, init, history) =>
      (operations.some(({ verb }) => verb === "append") ? textMachine : registerMachine)(operations, init, history),
  }),
  /** `acquire` and `release`, from free. An `acquire` whose output is `false` found the lock held. */
  mutex: builtIn<boolean>(false, {
    name: "mutex",
    words: vocabulary({ "acquire lock": ACQUIRE, "release unlock": RELEASE }),
    rules: cellRules(false),
    starts: BOOLEAN,
    compile: registerMachine,
  }),
  /** `add` (1, if it has no value) and `read`, from 0. */
  counter: builtIn<number>(0, {
    name: "counter",
    words: vocabulary({ "add inc incr increment": taking("add", NUMBER, 1), "read get": reading(0) }),
    rules: cellRules(0),
    starts: NUMBER,
    compile: counterMachine,
  }),
  /** `add`, and `read` of all the members, from empty. */
  set: builtIn<readonly unknown[]>(
    Object.freeze([]),
    {
      name: "set",
      words: vocabulary({ add: taking("add"), "read get": READ_MEMBERS }),
      rules: setRules,
      starts: LIST,
      compile: setMachine,
    },
    (members) => fingerprint(new Set(members), false),
  ),
  /** `enqueue` and `dequeue`, first in first out, from empty. A `dequeue` whose output is nil found it empty. */
  queue: builtIn<readonly unknown[]>(Object.freeze([]), {
    name: "queue",
    words: vocabulary({ "enqueue enq": taking("enqueue", NOT_NIL), "dequeue deq": DEQUEUE }),
    rules: queueRules,
    starts: ITEMS,
    compile: queueMachine,
  }),
});
