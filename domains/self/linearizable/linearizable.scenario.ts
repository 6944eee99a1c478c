import type { Model, Run } from "inquest";
import { CUT_SHORT, did, judged, type Part, raise, SECRET, seen } from "../oracle/runs.js";
import { actions, events, Gap } from "../oracle/subject.js";
import { table } from "../table.js";
import { linearizable, models } from "./subject.js";

const op = (f: string, value: unknown, start: number, end: number, outcome = "ok"): Part =>
  did(outcome, {
    input: { f, value: f === "read" ? undefined : value },
    output: f === "read" ? value : undefined,
    start,
    end,
  });
const WRITE = op("write", 1, 0, 1);
const writes = (length: number): Part[] => Array.from({ length }, (_, at) => op("write", at, at, at + 3));

interface Setting {
  model?: unknown;
  limits?: Parameters<typeof linearizable>[2];
  rest?: Partial<Run>;
}

const checked = (parts: Part[], { model = models.register, limits, rest }: Setting = {}): string =>
  judged(linearizable(actions(), model as Model, limits), parts, rest).replace(/ \[.*?\]/, "");

function fickle(): Model {
  let calls = 0;
  return { init: 0, step: () => (calls++ === 0 ? [1] : []) };
}

export const verdicts = table("linearizable", {
  "a history with no legal order is FAIL": [
    ["a stale read", "FAIL counterexample", () => checked([WRITE, op("read", null, 2, 3)])],
    ["a stale read as its process's write ends", "FAIL counterexample", () => checked([WRITE, op("read", null, 1, 3)])],
    [
      "a read of a refused write",
      "FAIL counterexample",
      () => checked([op("write", 1, 0, 1, "refused"), op("read", 1, 2, 3)]),
    ],
    [
      "a write that lands after its error",
      "FAIL counterexample",
      () => checked([op("write", 1, 0, 1, "error"), op("read", null, 2, 3), op("read", 1, 4, 5)]),
    ],
    [
      "a write that lands after its inferred refusal",
      "FAIL counterexample",
      () =>
        checked([{ ...op("write", 1, 0, 1, "refused"), inferred: true }, op("read", null, 2, 3), op("read", 1, 4, 5)]),
    ],
    [
      "two holders of a lock",
      "FAIL counterexample",
      () => checked([op("acquire", null, 0, 1), op("acquire", null, 2, 3)], { model: models.mutex }),
    ],
    ["a user's model", "FAIL counterexample", () => checked([WRITE], { model: { init: 0, step: () => [] } })],
  ],

  "a history with a legal order passes": [
    ["a fresh read", "PASS holds", () => checked([WRITE, op("read", 1, 2, 3)])],
    [
      "a read of a write whose refusal is only inferred",
      "PASS holds",
      () => checked([{ ...op("write", 1, 0, 1, "refused"), inferred: true }, op("read", 1, 2, 3)]),
    ],
    ["a read that overlaps", "PASS holds", () => checked([WRITE, { ...op("read", null, 1, 3), actor: "other" }])],
    [
      "a write that lands late",
      "PASS holds",
      () => checked([op("write", 1, 0, 1, "unknown"), op("read", null, 2, 3), op("read", 1, 4, 5)]),
    ],
  ],

  "a history that cannot be judged is doubt": [
    ["nothing", "INCONCLUSIVE no-evidence neutral", () => checked([])],
    ["no success", "INCONCLUSIVE no-evidence neutral", () => checked([op("write", 1, 0, 1, "unknown")])],
    ["cut short", "INCONCLUSIVE cut-short", () => checked([WRITE, op("read", 1, 2, 3)], { rest: CUT_SHORT })],
    [
      "a filter with no answer",
      "INCONCLUSIVE predicate-error",
      () =>
        judged(
          linearizable(
            actions().where((each) => each.id === 0 || raise()),
            models.register,
          ),
          [WRITE, WRITE],
        ).replace(" [1]", ""),
    ],
    [
      "no action",
      "INCONCLUSIVE predicate-error [0]",
      () => judged(linearizable(events() as never, models.register), [seen("x")]),
    ],
    ["an end before its start", "INCONCLUSIVE impossible-history", () => checked([op("write", 1, 2, 1)])],
    ["a strange operation", "INCONCLUSIVE unknown-operation", () => checked([op("fly", 1, 0, 1)])],
    [
      "an append to a number",
      "INCONCLUSIVE unknown-operation",
      () => checked([WRITE, op("append", "a", 2, 3)], { model: models.kv }),
    ],
    [
      "a drain with no answer",
      "INCONCLUSIVE unknown-operation",
      () => checked([op("enqueue", 1, 0, 1), op("drain", null, 2, 3, "unknown")], { model: models.queue }),
    ],
    ["a gap", "INCONCLUSIVE gap", () => checked([op("read", new Gap("big"), 0, 1)])],
    ["a secret", "INCONCLUSIVE redacted", () => checked([op("write", SECRET, 0, 1)], { rest: { secrets: 1 } })],
    [
      "a model that throws",
      "INCONCLUSIVE predicate-error",
      () => checked([WRITE], { model: { init: 0, step: raise } }),
    ],
    ["a model that changes its mind", "INCONCLUSIVE bad-witness", () => checked([WRITE], { model: fickle() })],
    ["no budget", "INCONCLUSIVE budget", () => checked(writes(100), { limits: { budget: 1 } })],
    ["no time", "INCONCLUSIVE timeout", () => checked(writes(100), { limits: { timeout: Number.MIN_VALUE } })],
  ],
});

/** By itself, since it takes a hundred times as long as all the rest. */
export const memory = table("linearizable's memory", {
  "a search that outgrows its memory is doubt": [
    [
      "a huge state",
      "INCONCLUSIVE memory",
      () => checked(writes(2000), { model: { init: "x".repeat(90e6), step: () => [0] } }),
    ],
  ],
});
