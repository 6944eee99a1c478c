/** The derived mutants that no claim could tell from the original, and why. */
import type { Equivalent } from "inquest/mutate";

type Mark = [find: string, replace: string, reason: string];

const marks = (file: string, all: Mark[]): Equivalent[] =>
  all.map(([find, replace, reason]) => ({ file: `../../packages/${file}.ts`, find, replace, reason }));

const SHORTCUT = "it only skips a shortcut: the long way gives the same answer";
const FOR_FILES = "ajv reads it only when it writes a validator to a file";
const NO_ERRORS = "ajv then looks for the function's own errors, finds none, and gives the same one";
const NO_MATCH = "the pattern matches neither text";
const OWN_KEYWORD = "the keyword applies whatever its value";

export const EQUIVALENT = [
  ...marks("oracle/src/guard", [
    ["gapsCopied++", "gapsCopied--", "the count is only ever compared with its earlier self"],
    ['typeof value === "object" ?', "true", "a recorded value that is no object is its own snapshot"],
    ["!hasSecrets && !isUnknown && gapsCopied === gapsBefore", "false", SHORTCUT],
    ["this.hasSecrets ? this.#firstFlaw", "true", "a key is text, and text has no flaw in a run with no secrets"],
  ]),
  ...marks("oracle/src/json-schema", [
    ['{ code: "regExpOf" }', "{}", FOR_FILES],
    ['"regExpOf" })', '""', FOR_FILES],
    ["false,\n    validate: (step", "true", NO_ERRORS],
    ["false,\n    validate: (_: true, value: object", "true", NO_ERRORS],
    ["false,\n    validate: (_: true, value: unknown", "true", NO_ERRORS],
    ["true;\n  if (Object.keys(copy)", "false", OWN_KEYWORD],
    ["true;\n\n  if (nullable", "false", OWN_KEYWORD],
  ]),
  ...marks("oracle/src/missing-fields", [['typeof item === "object" &&', "true", SHORTCUT]]),
  ...marks("oracle/src/ordering", [
    ["within !== undefined && record.end", "true", "no number is less than or equal to undefined"],
  ]),
  ...marks("oracle/src/predicates", [
    ["found instanceof Promise) return", "false", "it narrows the type: attempt() never returns a promise"],
  ]),
  ...marks("oracle/src/reading", [
    ['"unreadable"', '""', "a symbol's description is for debuggers"],
    ["false;\n\n  constructor", "true", "attempt() sets it before anything reads it"],
    ["filters.length === 0", "false", SHORTCUT],
    ['typeof result !== "object"', "false", SHORTCUT],
    ["result !== UNREADABLE", "true", "an unreadable answer has already left its doubt, and the first one stays"],
  ]),
  ...marks("oracle/src/tally", [
    ["later.failed) tally", "true", "to set what is undefined to undefined changes nothing"],
  ]),
  ...marks("oracle/src/test-source", [
    ['"test.js"', '""', "a file with no name is parsed as JavaScript too"],
    ["parts.length === 0", "true", "a source that is an expression parses as nothing, or as the same, in braces"],
    ['node.type === "Literal" &&', "true", "no other operand has a value of null"],
    ['"")) return [left]', '"mutant"', NO_MATCH],
    ['"")) return [isNothing', '"mutant"', NO_MATCH],
    ['"");\n  return isHasOwn', '"mutant"', NO_MATCH],
  ]),
  ...marks("evidence/src/value/built-ins", [
    ["Error.stackTraceLimit = 0;", ";", "it only saves the time to take a stack that is then deleted"],
    ['enumerable && key !== "__proto__"', "false", SHORTCUT],
    ["array[at] !== undefined", "false", SHORTCUT],
  ]),
  ...marks("evidence/src/value/codec", [
    ["useRecords: false", "true", "records stand for objects, and the tree holds only lists"],
    ["error instanceof RangeError", "true", "no other error of msgpackr's speaks of the call stack"],
    ["this.#out.ascii(text)", "false", SHORTCUT],
    ["few.length < FEW_OBJECTS", "true", "a list gives the same numbers as the map, only more slowly"],
    ["prototype === Object.prototype", "false", SHORTCUT],
    ["tree.length - from", "tree.length + from", "a sum is even when the difference is"],
  ]),
];
