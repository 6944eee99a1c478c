import { type Event, Gap, type Run, runOf } from "#evidence";
import { describe, expect, it } from "vitest";
import { actions, observations } from "../selectors.js";
import { type Op, op } from "./fixtures/histories.js";
import { linearizable } from "./linearizable.js";
import type { Model } from "./model.js";
import { models } from "./models.js";
import type { Limits } from "./turns.js";
import { flawInOrder } from "./witness.js";

type Row = [f: string, value: unknown, output: unknown, start: number, end?: number, rest?: Partial<Op>, key?: unknown];

const history = (...rows: Row[]) =>
  rows.map(([f, value, output, start, end, rest, key], id) => ({
    ...op(id, { f, key, value }, output, start, end),
    ...rest,
  }));
const write = (value: unknown, start: number, end?: number, rest?: Partial<Op>, key?: unknown): Row => [
  "write",
  value,
  undefined,
  start,
  end,
  rest,
  key,
];
const read = (output: unknown, start: number, end?: number, rest?: Partial<Op>, key?: unknown): Row => [
  "read",
  undefined,
  output,
  start,
  end,
  rest,
  key,
];
const judge = (model: object, events: Event[], run?: Partial<Run>, limits?: Limits) =>
  linearizable(actions("op"), model as Model, limits).judge(runOf(events, run));
const verdict = (model: object, ...rows: Row[]) => judge(model, history(...rows)).verdict;

const UNKNOWN = { outcome: "unknown" } as const;
const ERROR = { outcome: "error" } as const;
const REFUSED = { outcome: "refused" } as const;

const ownRegister = {
  init: null,
  step: (state: unknown, action: Op) =>
    action.input.f === "write" ? [action.input.value] : action.output === state ? [state] : [],
};

describe.each([
  ["a built-in model", models.register],
  ["a user's model", ownRegister],
])("%s", (_name, model) => {
  it("passes with the order that it found", () => {
    const found = judge(model, history(write(1, 0, 9), read(null, 1, 2), read(1, 3, 4)));
    expect(found).toMatchObject({ verdict: "PASS", cites: [0, 1, 2], detail: { order: [1, 0, 2] } });
  });

  it("fails at the first operation that cannot be placed, with the states that were possible", () => {
    const found = judge(model, history(write(1, 0, 2), write(2, 1, 3), read(3, 4, 5), read(4, 6, 7)));
    expect(found).toMatchObject({ verdict: "FAIL", cites: [2], detail: { order: [0, 1], stuck: 2, states: [2, 1] } });
    expect(found.message).toBe("no legal order has a place for read() → 3 by a: the state could be 2 or 1");
  });

  it("takes equal places as concurrent", () => {
    expect(verdict(model, write(1, 0, 1), read(null, 1, 2, { actor: "b" }))).toBe("PASS");
    expect(verdict(model, write(1, 0, 1), read(null, 2, 3))).toBe("FAIL");
  });

  it("lets an unknown operation take effect late, once or never", () => {
    expect(verdict(model, write(1, 0, 1, UNKNOWN), read(null, 2, 3))).toBe("PASS");
    expect(verdict(model, write(1, 0, 1, UNKNOWN), read(null, 2, 3), read(1, 4, 5))).toBe("PASS");
    expect(verdict(model, write(1, 0, 1, UNKNOWN), read(1, 2, 3), write(2, 4, 5), read(1, 6, 7))).toBe("FAIL");
    expect(verdict(model, read(1, 0, 1), write(1, 2, undefined, UNKNOWN))).toBe("FAIL");
  });

  it("lets an error take effect only before it ends, and a refusal not at all", () => {
    expect(verdict(model, write(1, 0, 1, ERROR), read(1, 2, 3))).toBe("PASS");
    expect(verdict(model, write(1, 0, 1, ERROR), read(null, 2, 3))).toBe("PASS");
    expect(verdict(model, write(1, 0, 1, ERROR), read(null, 2, 3), read(1, 4, 5))).toBe("FAIL");
    expect(verdict(model, write(1, 0, 1, REFUSED), read(1, 2, 3))).toBe("FAIL");
  });

  it("has no evidence unless an operation succeeded", () => {
    for (const events of [[], history(write(1, 0, 1, UNKNOWN), write(2, 2, 3, REFUSED), write(3, 4, 5, ERROR))]) {
      expect(judge(model, events)).toMatchObject({ verdict: "INCONCLUSIVE", reason: "no-evidence", neutral: true });
    }
  });

  it("cannot judge a gap or a secret, but still fails on what came before it", () => {
    expect(judge(model, history(write(1, 0, 1), read(new Gap("a function"), 2, 3)))).toMatchObject({
      reason: "gap",
      cites: [1],
    });
    const secret = history(write("⟦secret 1⟧", 0, 1), read("⟦secret 1⟧", 2, 3));
    expect(judge(model, secret, { secrets: 1 })).toMatchObject({ verdict: "INCONCLUSIVE", reason: "redacted" });
    expect(verdict(model, write(1, 0, 1), read(2, 2, 3), write(new Gap("a function"), 4, 5))).toBe("FAIL");
    expect(verdict(model, write(1, 0, 1), read(2, 2, 3), write(new Gap("a function"), 3, 5))).toBe("INCONCLUSIVE");
  });

  it("fails an incomplete run only on what ended before events went missing", () => {
    const events = history(write(1, 0, 1), read(2, 2, 5));
    const incident = (name: string, start: number) =>
      ({ kind: "incident", id: 2, name, actor: "a", time: 0, start, message: "" }) as Event;
    expect(judge(model, [...events, incident("gap", 6)]).verdict).toBe("FAIL");
    expect(judge(model, [...events, incident("timeout", 6)], { complete: false }).verdict).toBe("FAIL");
    expect(judge(model, [...events, incident("gap", 5)]).verdict).toBe("INCONCLUSIVE");
    expect(judge(model, events, { complete: false }).verdict).toBe("INCONCLUSIVE");
    expect(judge(model, [...history(write(1, 0, 1), read(1, 2, 5)), incident("gap", 6)]).reason).toBe("gap");
  });

  it("does not judge a history that cannot have happened", () => {
    expect(judge(model, history(write(1, 3, 2)))).toMatchObject({ reason: "impossible-history", cites: [0] });
  });

  it("is inconclusive when its budget or its time runs out", () => {
    const events = history(...Array.from({ length: 500 }, (_, at) => write(at, 2 * at, 2 * at + 1)));
    expect(judge(model, events, {}, { budget: 100 })).toMatchObject({ verdict: "INCONCLUSIVE", reason: "budget" });
    expect(judge(model, events, {}, { timeout: 1e-9 })).toMatchObject({ verdict: "INCONCLUSIVE", reason: "timeout" });
    expect(judge(model, events, {}, { budget: 5000 }).verdict).toBe("PASS");
  });
});

describe("the built-in models", () => {
  it("check each key by itself, name the one that fails, and merge the orders in real time", () => {
    const rows = [write(1, 0, 1, {}, "a"), write(2, 2, 3, {}, [1]), read(1, 4, 5, {}, "a")];
    expect(judge(models.register, history(...rows, read(2, 6, 7, {}, [1]))).detail).toEqual({ order: [0, 1, 2, 3] });
    expect(judge(models.register, history(...rows, read(1, 6, 7, {}, [1]))).detail).toEqual({
      order: [1],
      stuck: 3,
      states: [2],
      key: [1],
    });
  });

  it("compare values by structure and by type", () => {
    expect(verdict(models.register, write({ a: 1, b: [2] }, 0, 1), read({ b: [2], a: 1 }, 2, 3))).toBe("PASS");
    expect(verdict(models.register, write(NaN, 0, 1), read(NaN, 2, 3))).toBe("PASS");
    for (const [written, seen] of [
      [1, "1"],
      [[1], "[1]{}"],
      [["a,b"], ["a", "b"]],
      [new Date(1), new Date(2)],
      [Buffer.of(200), Buffer.of(201)],
    ]) {
      expect(verdict(models.register, write(written, 0, 1), read(seen, 2, 3))).toBe("FAIL");
    }
  });

  it("take nil for what is absent", () => {
    for (const model of Object.values(models).filter((each) => !each.unknownOperation({ input: { f: "get" } }))) {
      expect(verdict(model, ["get", undefined, undefined, 0, 1], read(null, 2, 3))).toBe("PASS");
    }
  });

  it("start from another first value, and refuse one of the wrong type", () => {
    expect(verdict({ ...models.kv, init: "x" }, ["append", "y", undefined, 0, 1], read("xy", 2, 3))).toBe("PASS");
    expect(verdict({ ...models.kv, init: "x" }, read("", 2, 3))).toBe("FAIL");
    expect(() => verdict({ ...models.counter, init: "5" })).toThrow(
      "the counter model needs a number as its first value",
    );
  });

  it("take a cas that returned false as a failed comparison", () => {
    expect(verdict(models.casRegister, write(1, 0, 1), ["cas", [2, 3], false, 2, 3], read(1, 4, 5))).toBe("PASS");
    expect(verdict(models.casRegister, write(1, 0, 1), ["cas", [1, 3], false, 2, 3])).toBe("FAIL");
    expect(verdict(models.casRegister, write(1, 0, 1), ["cas", [1, 3], new Gap("a Response"), 2, 3])).toBe(
      "INCONCLUSIVE",
    );
  });

  it("never skip an operation that they do not know", () => {
    const events = history(write(1, 0, 1), ["cas", [1, 2], undefined, 2, 3, UNKNOWN]);
    expect(judge(models.register, events)).toMatchObject({
      verdict: "INCONCLUSIVE",
      reason: "unknown-operation",
      cites: [1],
    });
    expect(models.register.unknownOperation(events[1]!)).toMatch(/register model does not know the operation "cas"/);
    expect(models.casRegister.unknownOperation(events[1]!)).toBeUndefined();
    expect(models.casRegister.unknownOperation({ input: { f: "cas", value: 1 } })).toMatch(/needs \[from, to\]/);
    expect(models.kv.unknownOperation({ input: undefined })).toMatch(/needs an input/);
    expect(verdict(models.kv, write(5, 0, 1), ["append", "x", undefined, 2, 3])).toBe("INCONCLUSIVE");
  });

  it("can be built upon through their step, and given another partition", () => {
    const rows: Row[] = [
      ["enqueue", 1, undefined, 0, 1],
      ["enqueue", 2, undefined, 2, 3, { actor: "b" }],
      ["dequeue", null, 2, 4, 5, { actor: "b" }],
    ];
    expect(
      verdict({ ...models.queue, step: (state: [], action: Op) => models.queue.step(state, action) }, ...rows),
    ).toBe("FAIL");
    expect(verdict({ ...models.queue, partition: ({ actor }: Op) => actor }, ...rows)).toBe("PASS");
  });
});

describe("a user's model", () => {
  const pushes: Row[] = [
    ["push", 1, undefined, 0, 3],
    ["push", 2, undefined, 1, 4],
  ];
  class Stack {
    items: unknown[] = [];
    apply({ input, output }: Op) {
      return input.f === "push" ? this.items.push(input.value) > 0 : this.items.pop() === output;
    }
  }
  const stack = { init: new Stack(), step: (state: Stack, action: Op) => (state.apply(action) ? [state] : []) };

  it("may have objects as states, and change them in place", () => {
    expect(verdict(stack, ...pushes, ["pop", null, 1, 5, 6], ["pop", null, 2, 7, 8])).toBe("PASS");
    expect(verdict(stack, ...pushes, ["pop", null, 1, 5, 6], ["pop", null, 1, 7, 8])).toBe("FAIL");
    expect(stack.init.items).toEqual([]);
  });

  it("may depend on the order of a Map's entries", () => {
    const step = (state: Map<unknown, 0>, { input, output }: Op) =>
      input.f === "push" ? [state.set(input.value, 0)] : [...state.keys()][0] === output ? [state] : [];
    expect(verdict({ init: new Map(), step }, ...pushes, ["oldest", null, 2, 5, 6])).toBe("PASS");
  });

  it("keeps the fields that a class adds to a collection, and never hides private ones", () => {
    class Bounded extends Set<unknown> {
      room = 1;
    }
    const step = (state: Bounded) => (state.room-- > 0 ? [state] : []);
    expect(verdict({ init: new Bounded(), step }, pushes[0]!)).toBe("PASS");
    expect(verdict({ init: new Bounded(), step }, ...pushes)).toBe("FAIL");
    class Hidden {
      #count = 0;
      next() {
        return this.#count++ === 0 ? [this] : [];
      }
    }
    expect(verdict({ init: new Hidden(), step: (state: Hidden) => state.next() }, ...pushes)).toBe("INCONCLUSIVE");
  });

  it("may have several next states", () => {
    const step = (state: number, { input, output }: Op) =>
      input.f === "push" ? [state, state + 1] : output === state ? [state] : [];
    expect([0, 1, 2, 3].map((seen) => verdict({ init: 0, step }, ...pushes, read(seen, 5, 6)))).toEqual([
      "PASS",
      "PASS",
      "PASS",
      "FAIL",
    ]);
  });

  it("may tell equal operations apart by their actor", () => {
    const step = (state: unknown, { input, output, actor }: Op) =>
      input.f === "write" ? [actor] : output === state ? [state] : [];
    expect(verdict({ init: null, step }, write(0, 0, 2), write(0, 1, 3, { actor: "b" }), read("a", 4, 5))).toBe("PASS");
    expect(verdict({ init: null, step }, write(0, 0, 1), write(0, 2, 3, { actor: "b" }), read("a", 4, 5))).toBe("FAIL");
  });

  it("gets no wrong verdict from a key that merges different states", () => {
    const model = { ...ownRegister, key: () => 0 };
    expect(verdict(model, write(1, 0, 1), read(1, 2, 3))).toBe("PASS");
    expect(judge(model, history(write(1, 0, 1), read(null, 2, 3)))).toMatchObject({
      verdict: "INCONCLUSIVE",
      reason: "bad-witness",
    });
  });

  it.each([
    ["throws", { step: () => JSON.parse("{") }],
    ["returns no array", { step: () => true }],
    ["is async", { step: async () => [1] }],
    ["returns a function", { step: () => [() => 1] }],
    ["cannot name a partition", { partition: () => JSON.parse("{") }],
    ["cannot give a key", { key: () => JSON.parse("{") }],
  ])("is inconclusive if it %s", (_what, change) => {
    expect(judge({ ...ownRegister, ...change }, history(write(1, 0, 1)))).toMatchObject({
      verdict: "INCONCLUSIVE",
      reason: "predicate-error",
    });
  });

  it("is inconclusive if it reads an unknown output, even of an operation that no order needs", () => {
    expect(judge(ownRegister, history(write(1, 0, 1), read(undefined, 2, undefined, UNKNOWN)))).toMatchObject({
      reason: "unknown-outcome",
      cites: [1],
    });
  });
});

it("is inconclusive if a filter leaves an action in doubt", () => {
  const selector = actions("op").where(({ id }) => id > 0 || JSON.parse("{"));
  expect(linearizable(selector, models.register).judge(runOf(history(write(1, 0, 1), read(1, 2, 3)))).reason).toBe(
    "predicate-error",
  );
});

it("refuses what is not a model, a limit or an action", () => {
  expect(() => linearizable(actions(), undefined as never)).toThrow("needs a model");
  expect(() => linearizable(actions(), { ...ownRegister, key: "id" } as never)).toThrow("key must be a function");
  expect(() => linearizable(actions(), models.kv, { budget: NaN })).toThrow("needs a budget above 0");
  const seen = { kind: "observation", id: 0, name: "x", actor: "a", time: 0, start: 0, value: 1 } as const;
  expect(linearizable(observations() as never, models.kv).judge(runOf([seen])).reason).toBe("predicate-error");
});

it("the check of a witness finds an operation that is missing, repeated or out of time", () => {
  const events = history(write(1, 0, 1), write(2, 2, 3), write(3, 0, 1, UNKNOWN));
  expect([[0, 1], [0, 1, 2], [0], [0, 0, 1], [1, 0]].map((order) => flawInOrder(events, order))).toEqual([
    undefined,
    undefined,
    "it lacks event 1",
    "it has event 0 twice",
    "it has event 0 after one that began later than that ended",
  ]);
});
