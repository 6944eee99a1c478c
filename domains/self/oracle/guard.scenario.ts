import type { Run } from "inquest";
import { type Case, table } from "../table.js";
import { CUT_SHORT, did, incident, judged, type Part, run, SECRET, seen, values, xs } from "./runs.js";
import { always, events, Gap, snapshot } from "./subject.js";

const GAP = new Gap("a function");
const SECRETS: Partial<Run> = { secrets: 1 };
const HOLDS = "PASS holds [0]";

/** The judgement of a test that reads a path of fields, and is content with whatever it finds. */
function reading(path: string, part: Part, rest?: Partial<Run>): string {
  const read = (event: unknown): unknown => path.split(".").reduce((holder, key) => (holder as Part)[key], event);
  return judged(
    always(events(), (event) => read(event) !== reading),
    [part],
    rest,
  );
}

function cycle(inner: unknown): Map<string, unknown> {
  const map = new Map<string, unknown>();
  return map.set("self", map).set("inner", inner);
}

const HIDING_PLACES = {
  text: `key ${SECRET}`,
  bytes: Buffer.from(SECRET),
  "an ArrayBuffer": new Uint8Array(Buffer.from(SECRET)).buffer,
  "a boxed string": Object(SECRET),
  "a pattern": new RegExp(SECRET),
  "a key": { [SECRET]: 1 },
  "a map": cycle(SECRET),
  "a set": new Set([1, SECRET]),
};

/** The list that a run holds in a field, after a test has tried to add to it. */
function afterPush(field: string, part: Part): string {
  const recorded = run([{ ...part, [field]: [0] }]);
  const { verdict } = always(events(), (event) => (Reflect.get(event, field) as number[]).push(1) === 2).judge(
    recorded,
  );
  return `${verdict} ${Reflect.get(recorded.events[0]!, field)}`;
}

class Money {
  readonly #cents: number;

  constructor(cents: number) {
    this.#cents = cents;
  }

  isDebt(): boolean {
    return this.#cents < 0;
  }
}

/** The judgement of a test that compares two amounts, which differ only in private. */
function comparing(shown: object): string {
  const pair = [1, 2].map((cents) => Object.assign(new Money(cents), shown));
  const areEqual = ({ value: [a, b] }: { value: unknown[] }): boolean => JSON.stringify(a) === JSON.stringify(b);
  return judged(always(xs<unknown[]>(), areEqual), values(snapshot(pair)));
}

let lastCaught = "";

function swallowing(event: object): boolean {
  try {
    return Reflect.get(event, "value") === 1;
  } catch (error) {
    lastCaught = (error as Error).message;
    return true;
  }
}

function caught(): string {
  judged(always(events(), swallowing), values(GAP));
  return lastCaught;
}

export default table("the guard", {
  "reading what is not evidence is doubt": [
    ["a gap", "INCONCLUSIVE gap [0]: the test read a gap (a function)", () => reading("value", seen("x", GAP))],
    ["a gap deep down", "INCONCLUSIVE gap [0]", () => reading("value.a.0", seen("x", { a: [GAP] }))],
    ["a gap in a map", "INCONCLUSIVE gap [0]", () => reading("value", seen("x", cycle(GAP)))],
    [
      "a gap in an object in a map",
      "INCONCLUSIVE gap [0]",
      () =>
        judged(
          always(events(), (event) => [...Reflect.get(event, "value").values()][1].a),
          values(cycle({ a: GAP })),
        ),
    ],
    ...["input", "output", "error", "ambient"].map((field): Case => [
      `a gap in ${field}`,
      "INCONCLUSIVE gap [0]",
      () => reading(`${field}.a`, did("ok", { [field]: { a: GAP } })),
    ]),
    [
      "an unknown output",
      "INCONCLUSIVE unknown-outcome [0]: the test read the output of an action whose outcome is unknown",
      () => reading("output", did("unknown")),
    ],
    ...Object.entries(HIDING_PLACES).map(([place, value]): Case => [
      `a secret in ${place}`,
      "INCONCLUSIVE redacted [0]: the test read a redacted secret (if it is none, pass its field's name to world.reveal)",
      () => reading("value", seen("x", value), SECRETS),
    ]),
    ...["name", "actor", "target", "message"].map((field): Case => [
      `a secret in the ${field}`,
      "INCONCLUSIVE redacted [0]",
      () => reading(field, seen("x", 1, { [field]: SECRET }), SECRETS),
    ]),
    [
      "a secret in a run with no end",
      "INCONCLUSIVE redacted [0]",
      () => reading("value", seen("x", SECRET), CUT_SHORT),
    ],
    [
      "only private fields",
      "INCONCLUSIVE gap [0]: the test read a gap (a Money, whose fields are private)",
      () => comparing({}),
    ],
    [
      "a private field beside others",
      "INCONCLUSIVE gap [0]: the test read a gap (a private field of Money)",
      () => comparing({ currency: "EUR" }),
    ],
    ["the error that stops the test", "read a gap (a function)", caught],
    ["a test that catches the trap", "INCONCLUSIVE gap [0]", () => judged(always(events(), swallowing), values(GAP))],
    [
      "one that fails on catching it",
      "INCONCLUSIVE gap [0]",
      () =>
        judged(
          always(events(), (event) => !swallowing(event)),
          values(GAP),
        ),
    ],
  ],

  "reading beside it is evidence": [
    ["beside a gap", HOLDS, () => reading("value.b.c", seen("x", { a: GAP, b: { c: null } }))],
    ["an unknown action's outcome", HOLDS, () => reading("outcome", did("unknown"))],
    ["a known output beside a gap", HOLDS, () => reading("output", did("ok", { input: GAP }))],
    ...Object.entries(HIDING_PLACES).map(([place, value]): Case => [
      `a placeholder's look-alike in ${place}`,
      HOLDS,
      () => reading("value.0", seen("x", [value, GAP])),
    ]),
    ...["text", Buffer.from("bytes"), new Set([1]), cycle(1)].map((value, at): Case => [
      `innocent value ${at}`,
      HOLDS,
      () => reading("value", seen("x", value), SECRETS),
    ]),
  ],

  "a test cannot change the evidence": [
    ...["input", "output", "error", "ambient"].map((field): Case => [
      `an action's ${field}`,
      "PASS 0",
      () => afterPush(field, did("ok")),
    ]),
    ["a call's input", "PASS 0", () => afterPush("input", { kind: "call" })],
    ...["error", "concerns"].map((field): Case => [
      `an incident's ${field}`,
      "PASS 0",
      () => afterPush(field, incident("timeout")),
    ]),
    ["a value", "PASS 0", () => afterPush("value", seen("x"))],
    ...[did("ok", { input: 1, output: 1, error: 1 }), incident("timeout"), { kind: "fault" }].map((part): Case => [
      `the fields of ${part["kind"]}`,
      HOLDS,
      () =>
        judged(
          always(events(), (event) => Object.keys(event).join() === Object.keys(run([part]).events[0]!).join()),
          [part],
        ),
    ]),
  ],
});
