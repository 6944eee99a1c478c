import type { Event, Run } from "inquest";
import { table } from "../table.js";
import { did, incident, type Part, run, seen, told, xs } from "./runs.js";
import { always, judgeRun, pass } from "./subject.js";

const VIRTUAL: Partial<Run> = { clock: "virtual" };
const looks = (first: unknown, second: unknown): Part[] => [
  seen("x", first, { look: 1 }),
  seen("x", second, { look: 2 }),
];
const isOne = (parts: Part[], rest = VIRTUAL): string =>
  told(judgeRun({ one: always(xs(), (o) => o.value === 1) }, run(parts, rest))[0]!);
const unsettled = (before: string, after: string): string =>
  `it is ${before} when the actors end, and ${after} once the timers that they left have fired ` +
  `(a match of observations("x") fails the test): give the scenario a settle time that says when to look`;

/** The events of each view that a claim is given, with the events that they point to. */
function views(parts: Part[]): string {
  const all: string[] = [];
  const shown = (event: Event): string => `${event.id}>${Reflect.get(event, "call") ?? Reflect.get(event, "concerns")}`;
  const judge = ({ events }: Run) => pass(String(all.push(events.map(shown).join(" "))), []);
  judgeRun({ own: { predicate: "own", judge } }, run(parts, VIRTUAL));
  return all.join("; ").replaceAll(">undefined", "");
}

export default table("two looks", {
  "a verdict stands only if both looks give it": [
    ["both pass", "PASS holds [0,2]", () => isOne([...looks(1, 1), seen("x", 1)])],
    ["both fail", "FAIL counterexample [0]", () => isOne(looks(2, 3))],
    ["the first fails", `INCONCLUSIVE unsettled [0,1]: ${unsettled("FAIL", "PASS")}`, () => isOne(looks(2, 1))],
    ["the second fails", `INCONCLUSIVE unsettled [0,1]: ${unsettled("PASS", "FAIL")}`, () => isOne(looks(1, 2))],
    ["a history has no looks", "FAIL counterexample [1]", () => isOne(looks(1, 2), { clock: "real" })],
  ],

  "each look is a whole run": [
    [
      "other events keep their fields",
      "0>1; 0>1",
      () => views(looks(1, 1).map((each) => ({ ...each, concerns: [1] }))),
    ],
    ["one look", "0 1", () => views([seen("x"), seen("x")])],
    [
      "ids follow their events",
      "0 1 2>1 3>1 4; 0 1 2>1 3>0,1 4",
      () =>
        views([
          ...looks(1, 1),
          did("ok"),
          { kind: "fault", call: 2 },
          incident("uncontrolled", { concerns: [1, 2] }),
          incident("uncontrolled"),
        ]),
    ],
  ],
});
