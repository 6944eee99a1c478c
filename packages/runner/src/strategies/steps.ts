/** What strategies know of a step, and what they guess. A wrong guess costs runs; it never changes a verdict. */
import type { Choice } from "#evidence";

export const isSameStep = (a: Choice, b: Choice): boolean =>
  a.nth === b.nth && a.point === b.point && a.name === b.name && a.actor === b.actor;

/** Whether the scheduler picked it. A schedule's other entries are marks and random numbers. */
export const isStep = ({ point }: Choice): boolean =>
  point !== "random" && point !== "blocked" && point !== "unblocked";

const READING_VERBS =
  "get|mget|hget|read|find|fetch|load|lookup|look|list|keys|scan|search|select|query|count|size|has|is|exists|" +
  "contains|check|peek|stat|head";
/** `db.findOne`, `users.get_by_id` and `GET /users`, but not `tickets.issue`. */
const READING_NAME = new RegExp(`(?:^|[. ])(?:(?:${READING_VERBS})(?![a-z])|(?:GET|HEAD|SELECT)\\b)`);
const MAX_NAMES = 1000;
const guesses = new Map<string, boolean>();

/** Whether a call's name suggests that it only reads. */
export function seemsToRead(name: string): boolean {
  let guess = guesses.get(name);
  if (guess === undefined) {
    if (guesses.size >= MAX_NAMES) guesses.clear();
    guesses.set(name, (guess = READING_NAME.test(name)));
  }
  return guess;
}
