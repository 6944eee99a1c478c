/** Jepsen's `drain`: one call that dequeues until it finds the queue empty, and returns what it got. */
import type { Action } from "#evidence";
import { doubt } from "../claim.js";
import { Undecidable } from "./model.js";
import { isCollection, type OperationInput, type Word } from "./operation.js";
import type { Predecessors } from "./sequence.js";

/** A drain that is left after `withoutDrains`. */
export const DRAIN: Word = {
  meaning() {
    throw new Undecidable(doubt("unknown-operation", "a drain that returned no list may have taken any items"));
  },
};

/** Replaces each drain by its dequeues. They come in turn, unless it returned a `Set`. */
export function withoutDrains(actions: readonly Action[], predecessors: Predecessors): Action[] {
  return actions.flatMap((action) => {
    const { f, key } = action.input as OperationInput;
    const items = action.output ?? [];
    if (f !== "drain" || action.outcome !== "ok" || !isCollection(items)) return action;
    const dequeues = [...items, null].map((output) => ({ ...action, input: { f: "dequeue", key }, output }));
    if (Array.isArray(items)) dequeues.slice(1).forEach((dequeue, at) => predecessors.set(dequeue, dequeues[at]!));
    return dequeues;
  });
}
