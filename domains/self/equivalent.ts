/** The derived mutants that no claim could tell from the original, and why. */
import type { Equivalent } from "inquest/mutate";

type Mark = [find: string, replace: string, reason: string];

const marks = (file: string, all: Mark[]): Equivalent[] =>
  all.map(([find, replace, reason]) => ({ file: `../../packages/${file}.ts`, find, replace, reason }));

const SHORTCUT = "it only skips a shortcut: the long way gives the same answer";

export const EQUIVALENT = [
  ...marks("oracle/src/guard", [
    ["gapsCopied++", "gapsCopied--", "the count is only ever compared with its earlier self"],
    ['typeof value === "object" ?', "true", "a recorded value that is no object is its own snapshot"],
    ["!hasSecrets && !isUnknown && gapsCopied === gapsBefore", "false", SHORTCUT],
    ["this.hasSecrets ? this.#firstFlaw", "true", "a key is text, and text has no flaw in a run with no secrets"],
  ]),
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
  ...marks("evidence/src/value/built-ins", [
    ["Error.stackTraceLimit = 0;", ";", "it only saves the time to take a stack that is then deleted"],
    ['enumerable && key !== "__proto__"', "false", SHORTCUT],
    ["array[at] !== undefined", "false", SHORTCUT],
  ]),
  ...marks("evidence/src/value/codec", [
    ["useRecords: false", "true", "records stand for objects, and the tree holds only lists"],
    ["error instanceof RangeError", "true", "no other error of msgpackr's speaks of the call stack"],
    ["prototype === Object.prototype", "false", SHORTCUT],
    ["tree.length - from", "tree.length + from", "a sum is even when the difference is"],
  ]),
];
