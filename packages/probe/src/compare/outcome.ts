import type { Fact } from "./masks.js";

/** How a pair of requests ended. */
export interface Outcome {
  /** Of the first request and of the second: 0 if it got no answer, and `null` if it was not sent. */
  statuses: [first: number | null, second: number | null];
  changes: Fact[];
}

/** The value of an observation named `serial`. */
export interface SerialOutcome extends Outcome {
  /** Such as `accept, then rename` or `accept alone`. */
  order: string;
}

/** The value of the observation named `comparison`. */
export interface Comparison {
  masked: string[];
  /** The logs that a request looks in before it decides to add to them. */
  guards?: string[];
  /** Why the serial outcomes are no measure for a run, if they are not. */
  doubt?: { reason: "left-out" | "unsteady"; message: string };
}

export const isRefusal = (status: number | null): boolean => status !== null && status >= 400 && status < 500;
export const isError = (status: number | null): boolean => status !== null && (status === 0 || status >= 500);
export const isWhole = ({ statuses }: Outcome): boolean => !statuses.includes(null);
export const factKey = ({ op, place, field, row, value }: Fact): string =>
  JSON.stringify([op, place, field, row, value]);
