import type { Finding, Observation, Run } from "inquest";
import { type Case, table } from "../table.js";
import { CUT_SHORT, did, incident, judged, type Part, raise, run, seen, told, values, xs } from "./runs.js";
import { actions, always, calls, checkClaims, claim, completes, events, eventually, faults } from "./subject.js";
import { Gap, judgeRun, never, observations, sometimes } from "./subject.js";

const isOne = ({ value }: { value: unknown }): boolean => value === 1;
const GAP = new Gap("a function");
const ruled = (answer: unknown, rest?: Partial<Run>): string =>
  judged(
    claim(xs(), () => answer as Finding),
    values(1, 2),
    rest,
  );
const tested = (test: () => unknown): string => judged(always(xs(), test as () => boolean), values(1));
const inRun = (parts: Part[], rest?: Partial<Run>): string =>
  told(judgeRun({ one: always(xs(), isOne) }, run(parts, rest))[0]!);
const ALL_KINDS = [did("ok"), { kind: "call", name: "do" }, { kind: "fault", name: "do" }, seen("do"), seen("x")];
const CALLS = [{}, { name: "other" }, { io: true }, { io: true, inside: 0 }].map((more) => ({
  kind: "call",
  name: "do",
  ...more,
}));
const checked = (claims: unknown): string => Object.keys(checkClaims(claims, "it")).join();
const PREDICATES = Object.entries({ always, never, eventually, sometimes, claim }) as [string, typeof always][];

export default table("predicates", {
  "a counterexample is FAIL": [
    [
      "always",
      'FAIL counterexample [1]: a match of observations("x") fails the test',
      () => judged(always(xs(), isOne), values(1, 2)),
    ],
    [
      "never",
      'FAIL counterexample [1]: a match of observations("x") passes the test',
      () => judged(never(xs(), isOne), values(2, 1)),
    ],
    ["beside a gap", "FAIL counterexample [1]", () => judged(always(xs(), isOne), values(GAP, 2))],
    ["in a run cut short", "FAIL counterexample [0]", () => inRun(values(2), CUT_SHORT)],
    [
      "eventually",
      'FAIL never-happened [0,1]: no match of observations("x") passes the test',
      () => judged(eventually(xs(), isOne), values(2, 3)),
    ],
    ["a rule", "FAIL counterexample [0,1]: the rule does not hold", () => ruled(false)],
    [
      "a rule that cites",
      "FAIL counterexample [1,0]: 7",
      () => ruled({ holds: false, cites: [{ id: 1 }, 0], message: 7 }, CUT_SHORT),
    ],
  ],

  "a PASS cites its evidence": [
    [
      "always",
      'PASS holds [0,1]: every match of observations("x") passes the test',
      () => judged(always(xs(), isOne), values(1, 1)),
    ],
    [
      "never",
      'PASS holds [0]: no match of observations("x") passes the test',
      () => judged(never(xs(), isOne), values(2)),
    ],
    ...PREDICATES.slice(2, 4).map(([name, some]): Case => [
      name,
      'PASS holds [1]: a match of observations("x") passes the test',
      () => judged(some(xs(), isOne), values(GAP, 1)),
    ]),
    ["no test", "PASS holds [0]", () => judged(eventually(xs()), values(2))],
    ["a rule", "PASS holds [0,1]: the rule holds", () => ruled(true)],
    ["a rule that cites", "PASS holds [1]: fine", () => ruled({ holds: true, cites: [1], message: "fine" })],
    [
      "a rule's matches",
      "PASS holds [0,1]",
      () =>
        judged(
          claim(xs(), (all) => all.map(isOne).join() === "true,false"),
          values(1, 2),
        ),
    ],
    ["a whole run", "PASS holds [0]", () => inRun(values(1))],
    ["completes", "PASS holds []: every actor ran to its end", () => judged(completes, [seen("deadlock")])],
  ],

  "no evidence is no PASS": [
    ...PREDICATES.map(([name, predicate]): Case => [
      name,
      `INCONCLUSIVE no-evidence []${name === "eventually" ? "" : " neutral"}: observations("x") matched nothing`,
      () =>
        judged(
          predicate(xs(), () => name !== "never"),
          [seen("y")],
        ),
    ]),
    [
      "no witness",
      'INCONCLUSIVE no-witness [] neutral: no match of observations("x") passed the test in any run',
      () => judged(sometimes(xs(), isOne), values(2)),
    ],
    ["a rule in doubt", "INCONCLUSIVE odd [1]: the rule cannot tell", () => ruled({ inconclusive: "odd", cites: [1] })],
    [
      "a rule with none",
      "INCONCLUSIVE no-evidence [] neutral: none",
      () => ruled({ inconclusive: "no-evidence", message: "none" }),
    ],
  ],

  "a run that was cut short shows no absence": [
    [
      "eventually",
      "INCONCLUSIVE cut-short []: the run's record has no end",
      () => judged(eventually(xs(), isOne), values(2), CUT_SHORT),
    ],
    ["a rule that cites nothing", "INCONCLUSIVE cut-short []", () => ruled(false, CUT_SHORT)],
    ["completes", "INCONCLUSIVE cut-short []", () => judged(completes, [], CUT_SHORT)],
    ...["deadlock", "timeout", "step-limit", "exited", "interrupted", "setup-error", "inspect-error", "gap"].map(
      (name): Case => [
        name,
        `INCONCLUSIVE ${name} [2]: a ${name}`,
        () => inRun([...values(1), incident("uncontrolled"), incident(name)], CUT_SHORT),
      ],
    ),
  ],

  "an incident keeps a run from completing": [
    ...["uncaught-error", "unhandled-rejection", "deadlock"].map((name): Case => [
      name,
      `FAIL ${name} [0,1]: a ${name}`,
      () => judged(completes, [incident("timeout"), incident(name, { concerns: [0] })]),
    ]),
    ["any other", "INCONCLUSIVE uncontrolled [0]", () => judged(completes, [incident("uncontrolled")])],
  ],

  "a test with no answer is doubt": [
    ["it throws", "INCONCLUSIVE predicate-error [0]: the test threw: oops", () => tested(raise)],
    ["a number", "INCONCLUSIVE predicate-error [0]: the test returned number, not a boolean", () => tested(() => 1)],
    ["null", "INCONCLUSIVE predicate-error [0]: the test returned null, not a boolean", () => tested(() => null)],
    [
      "a promise",
      "INCONCLUSIVE predicate-error [0]: the test returned a promise: a test must not be async",
      () => tested(async () => raise()),
    ],
    ...PREDICATES.flatMap(([name, predicate]): Case[] => [
      [
        `${name}'s filter`,
        "INCONCLUSIVE predicate-error [0]",
        () => judged(predicate(xs().where(raise), isOne), values(1)),
      ],
      [
        `${name}'s test`,
        `INCONCLUSIVE predicate-error [${name === "claim" ? "" : 0}]`,
        () => judged(predicate(xs(), raise), values(1)),
      ],
    ]),
    [
      "a rule's promise",
      "INCONCLUSIVE predicate-error []: the test returned a promise",
      () => ruled(Promise.resolve(true)),
    ],
    ...[undefined, { holds: 1 }, { holds: true, inconclusive: 1 }].map((answer): Case => [
      `a rule that says ${JSON.stringify(answer)}`,
      "INCONCLUSIVE predicate-error []: the test threw: its answer is neither a boolean nor { holds, cites }",
      () => ruled(answer),
    ]),
    ...[-1, 0.5, 2].map((id): Case => [
      `a rule that cites ${id}`,
      `INCONCLUSIVE predicate-error []: the test threw: it cites ${id}, which is not the id of an event`,
      () => ruled({ holds: true, cites: [id] }),
    ]),
    [
      "the claim itself",
      "INCONCLUSIVE predicate-error []: the claim threw: oops",
      () => told(judgeRun({ own: { predicate: "own", judge: raise } }, run([]))[0]!),
    ],
  ],

  "selectors pick what they name": [
    ...Object.entries({ actions, calls, faults, observations }).map(([name, select], at): Case => [
      name,
      `PASS holds [${at}]: every match of ${name}("do") passes the test`,
      () =>
        judged(
          always((select as typeof faults)("do"), () => true),
          ALL_KINDS,
        ),
    ]),
    ...[
      [undefined, "PASS holds [0,1]: every match of calls() passes the test"],
      ["do", "PASS holds [0,2]"],
    ].map(([name, expected]): Case => [
      `calls(${name}) and I/O`,
      expected!,
      () =>
        judged(
          always(calls(name), () => true),
          CALLS,
        ),
    ]),
    [
      "with no name",
      "PASS holds [3,4]: every match of observations() passes the test",
      () =>
        judged(
          always(observations(), () => true),
          ALL_KINDS,
        ),
    ],
    [
      "events",
      "PASS holds [0,1,2,3,4]: every match of events() passes the test",
      () =>
        judged(
          always(events(), () => true),
          ALL_KINDS,
        ),
    ],
    [
      "two filters",
      'PASS holds [1]: every match of observations("x").where(…).where(…) passes the test',
      () =>
        judged(
          always(
            xs<number>()
              .where((o) => o.value > 1)
              .where((o) => o.value < 3),
            () => true,
          ),
          values(1, 2, 3),
        ),
    ],
  ],

  "what is not a claim is refused": [
    ...PREDICATES.flatMap(([name, predicate]): Case[] => [
      [`${name}'s name`, name, () => predicate(xs(), isOne).predicate],
      [
        `${name}'s selector`,
        `throws BadInput: ${name}() needs a selector, such as actions("name") or observations("name")`,
        () => predicate<Observation>(undefined!, isOne).predicate,
      ],
      [
        `${name}'s test`,
        `throws BadInput: ${name}() needs a function, and got object`,
        () => predicate(xs(), null!).predicate,
      ],
    ]),
    [
      "a filter",
      'throws BadInput: observations("x").where() needs a function, and got object',
      () => xs().where(null!).label,
    ],
    ["claims", "completes", () => checked({ [completes.predicate]: completes })],
    ...[{}, null, "text", [completes]].map((claims): Case => [
      JSON.stringify(claims),
      'throws BadInput: it has no claims: give { "name": always(…) }',
      () => checked(claims),
    ]),
    ...[null, { predicate: "own" }, { judge: raise }].map((odd): Case => [
      `a claim of ${JSON.stringify(odd)}`,
      'throws BadInput: it: "odd" is not a claim: make it with a predicate, such as always(…)',
      () => checked({ completes, odd }),
    ]),
  ],
});
