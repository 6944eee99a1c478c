import type { Action } from "#evidence";
import { deadlineOf } from "./history.js";

/**
 * What is wrong with an order as a linearization of these actions, the model aside. It shares nothing with the search,
 * so a fault there cannot become a PASS.
 */
export function flawInOrder(actions: readonly Action[], order: readonly number[]): string | undefined {
  const placed = new Uint8Array(actions.length);
  let latestStart = -Infinity;
  for (let at = 0; at < order.length; at++) {
    const action = actions[order[at]!]!;
    if (placed[order[at]!]!++ > 0) return `it has event ${action.id} twice`;
    if (deadlineOf(action) < latestStart) return `it has event ${action.id} after one that began later than that ended`;
    if (action.start > latestStart) latestStart = action.start;
  }
  const missing = actions.find((action, op) => action.outcome === "ok" && !placed[op]);
  return missing && `it lacks event ${missing.id}`;
}
