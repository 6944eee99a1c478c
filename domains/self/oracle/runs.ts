/** Small runs, and the oracle's judgements of them as text. */
import type { Claim, Event, Run } from "inquest";
import { observations, runOf } from "./subject.js";

export type Part = Record<string, unknown>;

export const SECRET = "⟦secret 1⟧";
export const CUT_SHORT: Partial<Run> = { complete: false };

export const seen = (name: string, value?: unknown, more?: Part): Part => ({
  kind: "observation",
  name,
  value,
  ...more,
});
export const did = (outcome: string, more?: Part): Part => ({ kind: "action", name: "do", outcome, ...more });
export const incident = (name: string, more?: Part): Part => ({
  kind: "incident",
  name,
  message: `a ${name}`,
  ...more,
});

/** Observations named `x` with these values, and their selector. */
export const values = (...all: unknown[]): Part[] => all.map((value) => seen("x", value));
export const xs = <T = unknown>() => observations<T>("x");

/** An event's id, place and time are its position, unless it says otherwise. */
export const run = (parts: Part[], rest?: Partial<Run>): Run =>
  runOf(
    parts.map((part, id) => ({ id, actor: "ann", start: id, time: id, ...part }) as Event),
    rest,
  );

export function told({ verdict, reason, cites, neutral, message }: ReturnType<Claim["judge"]>): string {
  return `${verdict} ${reason} [${cites.join()}]${neutral ? " neutral" : ""}: ${message}`;
}

export const judged = (claim: Claim, parts: Part[], rest?: Partial<Run>): string => told(claim.judge(run(parts, rest)));

export function raise(): never {
  throw new Error("oops");
}
