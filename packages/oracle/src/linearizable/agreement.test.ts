import { runOf } from "#evidence";
import { describe, expect, it } from "vitest";
import { actions } from "../selectors.js";
import { bruteForce, isLegal, plainStep } from "./fixtures/brute-force.js";
import { dice, FIRST, type ModelName, type Op, simulate } from "./fixtures/histories.js";
import { linearizable, type Linearization } from "./linearizable.js";
import type { Model } from "./model.js";
import { models } from "./models.js";

const HISTORIES = Number(process.env["HISTORIES"] ?? 2000);
const OTHER_FIRST = { register: 1, "cas-register": 1, kv: "a", mutex: true, counter: 2, set: [1], queue: [1, 0] };

/** A correct history, most often with an answer or an interval then changed. */
function randomCase(model: ModelName, seed: number) {
  const roll = dice(~seed);
  const init = roll(4) === 0 ? OTHER_FIRST[model] : FIRST[model];
  const history = simulate({
    model,
    seed,
    init,
    operations: 2 + roll(10),
    clients: 1 + roll(5),
    keys: roll(6) === 0 ? 2 : undefined,
    values: roll(3) === 0 ? undefined : 2 + roll(3),
    percent: { unknown: roll(3) * 15, error: roll(2) * roll(3) * 12, refused: 3 },
    saysNo: roll(2) === 0,
    grain: 1 + roll(2) * roll(4),
  });
  const answered = history.filter(({ output }) => output !== undefined);
  for (let changes = roll(4); changes > 0; changes--) {
    const victim = answered[roll(answered.length)];
    const other = history[roll(history.length)]!;
    if (!victim || roll(3) === 0) {
      other.start = roll(3 * history.length);
      other.end = other.start + roll(6);
    } else victim.output = wrongAnswer(victim, other, roll);
  }
  if (model === "counter" && roll(4) === 0) for (const { input } of history) if (input.value === 2) input.value = -1;
  return { history, init };
}

function wrongAnswer({ output }: Op, { input: { value } }: Op, roll: (bound: number) => number) {
  if (typeof output === "boolean") return !output;
  if (typeof output === "string") return [output.slice(0, -1), output + (value ?? ""), value ?? ""][roll(3)];
  if (Array.isArray(output)) return roll(2) === 0 ? output.slice(1) : [...new Set([...output, value ?? 0])];
  return typeof value === "number" ? value : output === null ? 1 : (output as number) + 1;
}

function compare(name: ModelName, modelFrom: (init: unknown) => Model, count: number) {
  const verdicts = { PASS: 0, FAIL: 0, INCONCLUSIVE: 0 };
  for (let seed = 0; seed < count; seed++) {
    const { history, init } = randomCase(name, seed);
    const { verdict, detail } = linearizable(actions("op"), modelFrom(init)).judge(runOf(history));
    verdicts[verdict]++;
    const blockedAt = bruteForce(history, init);
    const succeeded = history.filter(({ outcome }) => outcome === "ok");
    const { order = [], stuck } = (detail ?? {}) as Partial<Linearization>;
    const due = stuck === undefined ? Infinity : history[stuck]!.end!;
    const judged = succeeded.filter(({ input }) => stuck === undefined || input.key === history[stuck]!.input.key);
    const isRight =
      verdict === (succeeded.length === 0 ? "INCONCLUSIVE" : blockedAt === undefined ? "PASS" : "FAIL") &&
      isLegal(
        order.map((id) => history[id]!),
        init,
      ) &&
      judged.every(({ id, end }) => end! >= due || order.includes(id)) &&
      (stuck === undefined || history[0]!.input.key !== undefined || due === blockedAt);
    if (!isRight) {
      const lines = history.map((op) => JSON.stringify([op.id, op.input, op.outcome, op.output, op.start, op.end]));
      expect.fail([`seed ${seed}: ${verdict} ${JSON.stringify({ detail, init, blockedAt })}`, ...lines].join("\n"));
    }
  }
  expect(Math.min(verdicts.PASS, verdicts.FAIL)).toBeGreaterThan(count / 8);
}

describe.each(Object.keys(FIRST) as ModelName[])("%s", (name) => {
  it("agrees with brute force on the verdict and the first failure, and gives a legal order", () => {
    compare(name, (init) => ({ ...(models[name] as Model), init }), HISTORIES);
  });

  it("agrees as a user's own model too", () => {
    const partition = (action: Op) => action.input.key;
    const step = (state: unknown, action: Op) =>
      plainStep(state, action.outcome === "ok" ? action : ({ input: action.input, outcome: action.outcome } as Op));
    compare(name, (init) => ({ init, step, partition }) as Model, HISTORIES / 8);
  });
});
