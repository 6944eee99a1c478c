import { expect, test } from "vitest";
import { runOf } from "#evidence";
import { actions } from "../selectors.js";
import { bruteForce, plainStep } from "./fixtures/brute-force.js";
import { dice, FIRST, op, simulate } from "./fixtures/histories.js";
import { linearizable } from "./linearizable.js";
import { models } from "./models.js";

const judge = (model, history) => linearizable(actions("op"), model).judge(runOf(history));
const historyOf = (...rows) =>
  rows.map(([actor, f, value, output, start, end, outcome], id) => ({
    ...op(id, { f, value }, output, start, end, outcome),
    actor,
  }));

test("a call that starts as its process's last one ends comes after it, and another process's need not", () => {
  const verdictOf = (reader, rest) => {
    const [write, read] = historyOf(["p", "write", 1, 1, 0, 1], [reader, "read", null, null, 1, 2]);
    return judge(models.register, [write, { ...read, ...rest }]).verdict;
  };
  expect([verdictOf("p"), verdictOf("q"), verdictOf("p", { via: "http" })]).toEqual(["FAIL", "PASS", "PASS"]);
});

/** Three processes under a clock so coarse that most calls tie, with the processes' places in the file mixed. */
function tiedCase(model, seed) {
  const roll = dice(~seed);
  const workload = { model, seed, operations: 3 + roll(6), clients: 3, values: 3, grain: 3 + roll(12), saysNo: true };
  const simulated = simulate({ ...workload, percent: { unknown: roll(2) * 10, error: roll(2) * 15 }, named: true });
  const history = simulated.toSorted(
    (a, b) => a.start - b.start || (a.actor === b.actor ? 0 : a.actor < b.actor ? -1 : 1),
  );
  const answered = history.filter(({ output }) => output !== undefined);
  const [one, other] = [answered[roll(answered.length)], answered[roll(answered.length)]];
  if (one && one.input.f === other.input.f) [one.output, other.output] = [other.output, one.output];
  return history.map((action, id) => ({ ...action, id }));
}

test.each(Object.keys(FIRST))("under a coarse clock, the %s model agrees with brute force", (name) => {
  const step = (state, action) =>
    plainStep(state, action.outcome === "ok" ? action : { input: action.input, outcome: action.outcome });
  let decidedByOrder = 0;
  for (let seed = 0; seed < 400; seed++) {
    const history = tiedCase(name, seed);
    if (!history.some(({ outcome }) => outcome === "ok")) continue;
    const isLegal = bruteForce(history, FIRST[name]) === undefined;
    const model = seed % 8 === 0 ? { init: FIRST[name], step } : models[name];
    expect(judge(model, history).verdict, `seed ${seed}`).toBe(isLegal ? "PASS" : "FAIL");
    const anonymous = history.map((action) => ({ ...action, actor: String(action.id) }));
    if (!isLegal && bruteForce(anonymous, FIRST[name]) === undefined) decidedByOrder++;
  }
  expect(decidedByOrder).toBeGreaterThan(3);
});

test.each(["cas-register", "set", "queue"])("a long %s history under a coarse clock passes", (model) => {
  const verbs = model === "set" ? ["read", ...Array(30).fill("add")] : undefined;
  const history = simulate({ model, verbs, operations: 1500, clients: 8, grain: 20, named: true });
  expect(judge(models[model], history).verdict).toBe("PASS");
});

const ENQUEUES = [1, 2, 3].map((item) => ["p", "enqueue", item, item, 2 * item, 2 * item + 1]);
const drain = (actor, output, outcome) => [actor, "drain", null, output, 10, 11, outcome];

test.each([
  ["everything, in order", [drain("q", [1, 2, 3])], "PASS"],
  ["a set of everything", [drain("q", new Set([3, 1, 2]))], "PASS"],
  ["everything, out of order", [drain("q", [2, 1, 3])], "FAIL"],
  ["less than everything", [drain("q", [1, 2])], "FAIL"],
  ["nil", [drain("q", null)], "FAIL"],
  ["an item twice", [drain("q", [1, 2, 3, 3])], "FAIL"],
  ["every other item, beside one that takes the rest", [drain("q", [1, 3]), drain("r", [2])], "PASS"],
  ["the same, out of order", [drain("q", [3, 1]), drain("r", [2])], "FAIL"],
  ["no answer", [drain("q", undefined, "unknown")], "INCONCLUSIVE"],
])("a drain that returns %s", (_title, drains, verdict) => {
  expect(judge(models.queue, historyOf(...ENQUEUES, ...drains)).verdict).toBe(verdict);
});

test("five drains at once of a long queue pass", () => {
  const roll = dice(1);
  const items = Array.from({ length: 500 }, (_, item) => item);
  const shares = [[], [], [], [], []];
  for (const item of items) shares[roll(5)].push(item);
  const enqueues = items.map((item) => [`p${item % 3}`, "enqueue", item, item, 2 * item, 2 * item + 5]);
  const drains = shares.map((share, at) => [`q${at}`, "drain", null, share, 2000 + at, 2010 + at]);
  const { verdict, detail } = judge(models.queue, historyOf(...enqueues, ...drains));
  expect([verdict, detail.order.length]).toEqual(["PASS", 505]);
});
