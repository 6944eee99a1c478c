import type { ClaimResult, Run } from "#evidence";
import { briefText } from "../value/text.js";

/** What `linearizable` found: a valid order, and on FAIL the operation that no such order can take next. */
export interface Order {
  order: number[];
  stuck?: number;
  /** The model's possible states after `order`, as text. */
  states: string[];
  key?: string;
}

/** A claim's `detail`, if it is an order of this run's events. */
export function orderOf({ detail }: ClaimResult, { events }: Run): Order | undefined {
  const { order, stuck, states, key } = (detail ?? {}) as Record<string, unknown>;
  const isEvent = (id: unknown): id is number => typeof id === "number" && id in events;
  if (!Array.isArray(order) || !order.every(isEvent)) return undefined;
  return {
    order,
    stuck: isEvent(stuck) ? stuck : undefined,
    states: Array.isArray(states) ? states.map((state) => briefText(state, 200)) : [],
    key: key === undefined ? undefined : briefText(key, 80),
  };
}
