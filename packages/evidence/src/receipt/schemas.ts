import type { SchemaObject } from "ajv";
import { shapeCheck } from "../shape.js";
import { LIMITS } from "../value/limits.js";
import { FRAME } from "./frames.js";
import { RELATIONS } from "./receipt.js";

type Fields = Record<string, SchemaObject>;

const text = { type: "string" };
const number = { type: "number" };
const count = { type: "integer", minimum: 0 };
const flag = { type: "boolean" };
const verdict = { enum: ["PASS", "FAIL", "INCONCLUSIVE"] };
const list = (items: SchemaObject): SchemaObject => ({ type: "array", items });
const pair = (a: SchemaObject, b: SchemaObject): SchemaObject => ({ type: "array", items: [a, b], minItems: 2 });
const record = (required: Fields, optional: Fields = {}): SchemaObject => ({
  type: "object",
  required: Object.keys(required),
  properties: { ...required, ...optional },
});
const kinds = (names: string[], fields: Fields): SchemaObject => ({
  if: { properties: { kind: { enum: names } } },
  // oxlint-disable-next-line no-thenable -- the keyword of JSON Schema
  then: record(fields),
});

const header = record(
  {
    name: text,
    kind: { enum: ["scenario", "history"] },
    modules: list(pair(text, text)),
    sourceDigest: text,
    seed: number,
    createdAt: text,
    parents: list(record({ relation: { enum: RELATIONS }, digest: text })),
  },
  {
    file: text,
    expectFail: text,
    mutation: record({ name: text, file: text, find: text, replace: text }, { occurrence: count }),
    settings: { type: "object" },
  },
);

const event = {
  ...record(
    {
      kind: { enum: ["action", "call", "observation", "fault", "incident"] },
      id: count,
      name: text,
      actor: text,
      time: number,
      start: number,
    },
    {
      source: text,
      end: number,
      endTime: number,
      effect: number,
      via: text,
      concerns: list(count),
      io: flag,
      inside: count,
      look: count,
      inferred: flag,
      access: list(record({ resource: text, writes: flag })),
    },
  ),
  allOf: [
    kinds(["action", "call"], { outcome: { enum: ["ok", "error", "refused", "unknown"] } }),
    kinds(["fault"], { target: text }),
    kinds(["incident"], { message: text }),
  ],
};

const runStart = record({
  origin: record(
    { seed: number, index: count, shrinks: list(count) },
    { epoch: record({ date: number, uptime: number, hrtime: number }) },
  ),
  clock: { enum: ["virtual", "real", "none"] },
});

const choice = record(
  {
    actor: text,
    point: { enum: ["start", "call", "reply", "timer", "blocked", "unblocked", "random"] },
    name: text,
    nth: count,
  },
  {
    fault: text,
    amount: { type: "number", minimum: 0, maximum: 1 },
    overlap: { ...count, maximum: 1000 },
    inline: flag,
    woke: count,
    event: count,
  },
);

const runEnd = record({
  schedule: { ...list(choice), maxItems: LIMITS.choices },
  complete: flag,
  endTime: number,
  controls: list(pair(text, flag)),
  secrets: count,
  ambient: list(pair(text, { ...text, minLength: 1 })),
});

const race = pair(count, count);
const claim = record(
  { name: text, verdict, reason: text, message: text, cites: list(count), evidence: count },
  { run: count, cause: record({ passing: record({ run: count }, { race }) }, { race, steps: race, fault: count }) },
);

const summary = record(
  {
    verdict,
    claims: list(claim),
    counts: record({
      runs: count,
      schedules: count,
      schedulesCapped: flag,
      faults: count,
      choices: count,
      exhausted: flag,
    }),
    notes: list(text),
  },
  {
    search: record(
      { strategy: text, planned: count, from: count, to: count },
      { shard: pair(count, count), end: count, deterministic: flag },
    ),
    repeats: flag,
    divergence: record({ run: count, step: count, message: text }),
  },
);

/** For each type of frame, a check that returns what is wrong with its content. */
export const FRAME_CHECKS = new Map<number, (content: unknown) => string | undefined>([
  [FRAME.header, shapeCheck(header)],
  [FRAME.run, shapeCheck(runStart)],
  [FRAME.events, shapeCheck(list(event))],
  [FRAME.runEnd, shapeCheck(runEnd)],
  [FRAME.summary, shapeCheck(summary)],
]);
