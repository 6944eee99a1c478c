import type { ClaimResult, Event, Run } from "#evidence";
import { briefText } from "../value/text.js";

/** How many operations from the end of an order a story shows. */
export const ORDER_TAIL = 3;

/** What `linearizable` found: a valid order, and on FAIL the operation that no such order can take next. */
export interface Order {
  order: number[];
  stuck?: number;
  key?: string;
}

/** A claim's `detail`, if it is an order of this run's events. */
export function orderOf({ detail }: ClaimResult, { events }: Run): Order | undefined {
  const { order, stuck, key } = (detail ?? {}) as Record<string, unknown>;
  const isEvent = (id: unknown): id is number => typeof id === "number" && id in events;
  if (!Array.isArray(order) || !order.every(isEvent)) return undefined;
  return {
    order,
    stuck: isEvent(stuck) ? stuck : undefined,
    key: keyText(key),
  };
}

/** The key of an action that a built-in model judges, as an `Order` writes it. */
export const keyOf = (event: Event): string | undefined =>
  event.kind === "action" ? keyText((event.input as { key?: unknown } | undefined)?.key) : undefined;

const keyText = (key: unknown): string | undefined => (key === undefined ? undefined : briefText(key, 80));
