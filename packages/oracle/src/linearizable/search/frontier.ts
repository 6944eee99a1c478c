import { SIZE, STATE } from "./nodes.js";

const MAX_STATES = 10;

/**
 * Offers a node to those kept at the furthest place, which explain a failure. Each has another state, and the first has
 * the least left to place.
 */
export function joinFrontier(frontier: number[], node: number, cells: Int32Array): void {
  let at = 0;
  while (at < frontier.length && cells[frontier[at]! + STATE] !== cells[node + STATE]) at++;
  if (cells[node + SIZE]! < cells[frontier[0]! + SIZE]!) {
    frontier[Math.min(at, MAX_STATES - 1)] = frontier[0]!;
    frontier[0] = node;
  } else if (at === frontier.length && at < MAX_STATES) frontier.push(node);
}
