import type { Observation, Run } from "inquest";
import { type Case, table } from "../table.js";
import { CUT_SHORT, did, incident, judged, type Part, raise, seen } from "./runs.js";
import { actions, firstWhere, Gap, keyText, leadsTo, observations, precedes } from "./subject.js";

const a = (value?: unknown, more?: Part): Part => seen("a", value, more);
const b = (value?: unknown, more?: Part): Part => seen("b", value, more);
const [A, B] = ['observations("a")', 'observations("b")'];
const key = ({ value }: Observation): unknown => value;
const GAP = new Gap("a function");

type Options = Parameters<typeof leadsTo<Observation, Observation>>[2];
const leads = (parts: Part[], options?: Options, rest?: Partial<Run>): string =>
  judged(leadsTo(observations("a"), observations("b"), options), parts, rest);
const follows = (parts: Part[], options?: Options, rest?: Partial<Run>): string =>
  judged(precedes(observations("a"), observations("b"), options), parts, rest);
const onItself = (predicate: typeof precedes, parts: Part[]): string =>
  judged(predicate(observations("a"), observations("a")), parts);

/** Actions of one process, all at one place unless they say otherwise. */
const call = (name: string, more?: Part): Part => did("ok", { name, start: 0, ...more });
const ofCalls = (predicate: typeof precedes, parts: Part[], second = "b"): string =>
  judged(predicate(actions("a"), actions(second)), parts);
const AT_ONE_PLACE: [name: string, parts: Part[], leads: string, precedes: string][] = [
  ["in order", [call("a"), call("b")], "PASS holds [0,1]", "PASS holds [1,0]"],
  ["reversed", [call("b"), call("a")], "FAIL never-happened [1]", "FAIL counterexample [0]"],
  ["at an earlier place", [call("a", { start: 1 }), call("b")], "FAIL never-happened [0]", "FAIL counterexample [1]"],
  ...[{ actor: "bob" }, { via: "http" }].map((more): [string, Part[], string, string] => [
    JSON.stringify(more),
    [call("a"), call("b", more)],
    "INCONCLUSIVE unordered [0,1]",
    "INCONCLUSIVE unordered [1,0]",
  ]),
];

const bare = (fields: object): object => Object.assign(Object.create(null), fields);
const SAME_KEYS = [
  [
    { x: 1, y: 2 },
    { y: 2, x: 1 },
  ],
  [bare({ x: 1 }), { x: 1 }],
  [new Set([1, 2]), new Set([2, 1])],
  [
    new Map([
      [1, 2],
      [3, 4],
    ]),
    new Map([
      [3, 4],
      [1, 2],
    ]),
  ],
  [Buffer.from("ab"), new Uint8Array([97, 98])],
  [new Date(5), new Date(5)],
  [0, -0],
];
const DISTINCT_KEYS = [
  ...[1, "1", 1n, true, null, "", [], [undefined], [null], [1], [[1, 2]], {}, { x: 1 }, new Date(5), new Date(6)],
  ...[
    new Set(),
    new Set([1]),
    new Map(),
    new Map([[1, 2]]),
    Buffer.from("a"),
    Buffer.from([0xfe]),
    Buffer.from([0xff]),
  ],
];

export default table("ordering", {
  "an event with no partner is FAIL": [
    ["none later", `FAIL never-happened [1]: a match of ${A} has no later ${B}`, () => leads([b(), a()])],
    ["none in time", "FAIL never-happened [0]", () => leads([a(1, { time: 3 })], { within: 5 }, { endTime: 9 })],
    [
      "too late",
      `FAIL too-late [0,1]: ${B} came 6 ms after ${A}, not within 5 ms`,
      () => leads([a(1, { time: 3 }), b(1, { time: 9 })], { within: 5 }),
    ],
    [
      "too late, and then cut short",
      "FAIL too-late [0,1]",
      () => leads([a(), b(), incident("timeout")], { within: 0 }, CUT_SHORT),
    ],
    ["none earlier", `FAIL counterexample [0]: a match of ${B} has no earlier ${A}`, () => follows([b(), a()])],
    ["none at all", "FAIL counterexample [0]", () => follows([b()], {}, CUT_SHORT)],
    [
      "a gap that the run denies",
      "FAIL counterexample [1]",
      () => follows([incident("gap"), b()], {}, { complete: true }),
    ],
    ["another key", "FAIL never-happened [0]", () => leads([a(1), b(2)], { key })],
    ["after a doubt", "FAIL never-happened [1]", () => leads([a(GAP), a(1)], { key })],
    [
      "after one that is pending",
      "FAIL too-late [1,2]",
      () => leads([a(1, { time: 9 }), a(2), b(2, { time: 9 })], { key, within: 5 }),
    ],
    ["itself as its effect", "FAIL never-happened [0]", () => onItself(leadsTo, [a()])],
    ["itself as its cause", "FAIL counterexample [0]", () => onItself(precedes, [a()])],
  ],

  "an event with a partner passes": [
    ["later", `PASS holds [1,2,3,4]: each match of ${A} has its ${B}`, () => leads([b(), a(), b(), a(), b(), b()])],
    ["just in time", "PASS holds [0,1]", () => leads([a(1, { time: 3 }), b(1, { time: 8 })], { within: 5 })],
    ["with no clock", "PASS holds [0,1]", () => leads([a(), b()], {}, { clock: "none" })],
    ["earlier", "PASS holds [2,1]", () => follows([a(1, { start: 5 }), a(), b(), a(1, { start: 9 })])],
    ["by a key that is an object", "PASS holds [0,1]", () => leads([a([1]), b([1])], { key })],
    ["by key", "PASS holds [0,3,1,2]", () => leads([a(1), a(2), b(2), b(1)], { key })],
    [
      "by a key for each side",
      "PASS holds [1,0]",
      () => follows([a(1), b(2)], { key: [key, (o) => (o.value as number) - 1] }),
    ],
  ],

  "a partner that may be missing from the record is doubt": [
    ["no subject", `INCONCLUSIVE no-evidence [] neutral: ${A} matched nothing`, () => leads([b()])],
    [
      "no clock",
      "INCONCLUSIVE no-clock [0]: the history has no times in a known unit, so 5 ms cannot be measured",
      () => leads([a(), b()], { within: 5 }, { clock: "none" }),
    ],
    [
      "still pending",
      `INCONCLUSIVE still-pending [0]: the run ended before the 5 ms after ${A} had passed`,
      () => leads([a(1, { time: 3 })], { within: 5 }, { endTime: 8 }),
    ],
    ["cut short", "INCONCLUSIVE cut-short []", () => leads([a()], {}, CUT_SHORT)],
    ["late, with a gap", "INCONCLUSIVE gap [1]", () => leads([a(), incident("gap"), b()], { within: 1 })],
    ["none earlier, with a gap", "INCONCLUSIVE gap [0]", () => follows([incident("gap"), b()])],
    ["a candidate's key", "INCONCLUSIVE gap [1]", () => leads([a(1), b(GAP)], { key })],
    ["a needless candidate's key", "INCONCLUSIVE gap [2]", () => leads([a(1), b(1), b(GAP)], { key })],
    ["a subject's key", "INCONCLUSIVE predicate-error [0]", () => leads([a(), b(1)], { key: [raise, key] })],
    [
      "a key that is a promise",
      "INCONCLUSIVE predicate-error [0]: the test returned a promise",
      () => leads([a(1)], { key: async () => 1 }),
    ],
    [
      "one place",
      "INCONCLUSIVE unordered [0,1]: two events began at the same place, so their order is not known",
      () => leads([a(), b(1, { start: 0 })]),
    ],
    ["one place, with itself", "INCONCLUSIVE unordered [0,1]", () => onItself(precedes, [a(), a(1, { start: 0 })])],
    [
      "one place, after a later one",
      "INCONCLUSIVE unordered [2,1]",
      () =>
        judged(
          leadsTo(
            observations("a").where((o) => o.id === 2),
            observations("a"),
          ),
          [a(), a(), a(1, { start: 1 })],
        ),
    ],
  ],

  "at one place, only a process's own calls have an order": [
    ...AT_ONE_PLACE.flatMap(([name, parts, leading, preceding]): Case[] => [
      [`leadsTo, ${name}`, leading, () => ofCalls(leadsTo, parts)],
      [`precedes, ${name}`, preceding, () => ofCalls(precedes, parts)],
    ]),
    ["a call and itself", "FAIL never-happened [0]", () => ofCalls(leadsTo, [call("a")], "a")],
    [
      "the search for a place",
      "2,2,2,3,4,5,6,7,7",
      () => Array.from({ length: 9 }, (_, place) => firstWhere(2, 7, (at) => at >= place)).join(),
    ],
  ],

  "keys are equal only when their values are": [
    ...SAME_KEYS.map(([x, y], at): Case => [`pair ${at}`, "true", () => String(keyText(x) === keyText(y))]),
    ["distinct keys", String(DISTINCT_KEYS.length), () => String(new Set(DISTINCT_KEYS.map(keyText)).size)],
    [
      "their text",
      '[Set(),Map(),Bytes(YQ==),{["x",true]},"",null,undefined]',
      () => keyText([new Set(), new Map(), Buffer.from("a"), { x: true }, "", null, undefined]),
    ],
    ["no key", "throws Error: its key is undefined", () => keyText(undefined)],
    ["a function", "throws Error: its key is not plain data", () => keyText(raise)],
  ],

  "what is not an ordering is refused": [
    ...[-1, "5"].map((within): Case => [
      `within ${within}`,
      "throws BadInput: leadsTo(): `within` must be 0 or more milliseconds",
      () => leads([], { within: within as number }),
    ]),
    [
      "a first selector",
      'throws BadInput: leadsTo() needs a selector, such as actions("name") or observations("name")',
      () => leadsTo(null!, observations()).predicate,
    ],
    ["a second one", "throws BadInput", () => leadsTo(observations(), null!).predicate],
    [
      "a key",
      "throws BadInput: the key of precedes() needs a function, and got object",
      () => follows([], { key: [null!, key] }),
    ],
  ],
});
