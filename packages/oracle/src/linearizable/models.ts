import { builtIn, type Definition } from "./built-in.js";
import { DRAIN } from "./drain.js";
import { counterMachine } from "./machines/counter.js";
import { queueMachine } from "./machines/queue.js";
import { registerMachine } from "./machines/register.js";
import { setMachine } from "./machines/set.js";
import { textMachine } from "./machines/text.js";
import { ACQUIRE, CAS, DEQUEUE, isCollection, READ_MEMBERS, reading, RELEASE, taking, type Word } from "./operation.js";
import { cellRules, queueRules, setRules } from "./rules.js";
import { fingerprint } from "./values.js";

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
  set: builtIn<readonly unknown[]>(Object.freeze([]), {
    name: "set",
    words: vocabulary({ add: taking("add"), "read get": READ_MEMBERS }),
    rules: setRules,
    starts: LIST,
    key: (members) => fingerprint(new Set(members as unknown[]), false),
    compile: setMachine,
  }),
  /** `enqueue`, `dequeue` and `drain`, first in first out, from empty. A `dequeue` whose output is nil found it empty. */
  queue: builtIn<readonly unknown[]>(Object.freeze([]), {
    name: "queue",
    words: vocabulary({ "enqueue enq": taking("enqueue", NOT_NIL), "dequeue deq": DEQUEUE, drain: DRAIN }),
    rules: queueRules,
    starts: ITEMS,
    compile: queueMachine,
  }),
});
