/** What a call of a controlled object seems to touch. A wrong guess costs runs; it never changes a verdict. */
import type { Access } from "#evidence";

const READING_VERBS =
  "get|mget|hget|read|find|fetch|load|lookup|look|list|keys|scan|search|select|query|count|size|has|is|exists|" +
  "contains|check|peek|stat|head";
/** `db.findOne`, `users.get_by_id` and `GET /users`, but not `tickets.issue`. */
const READING_NAME = new RegExp(`(?:^|[. ])(?:(?:${READING_VERBS})(?![a-z])|(?:GET|HEAD|SELECT)\\b)`);
const WRITING_SQL = /^\s*(?:insert|update|delete|merge|replace|create|alter|drop|truncate|commit)\b/i;
const MAX_NAMES = 1000;

/** By a call's name: the access that it has to its whole control. */
const guesses = new Map<string, readonly [Access]>();

/** Whether it writes is guessed from its name, and what it touches is its control. */
export function guessAccess(name: string, subject: unknown): readonly Access[] {
  let guess = guesses.get(name);
  if (guess === undefined) {
    if (guesses.size >= MAX_NAMES) guesses.clear();
    guesses.set(name, (guess = [{ resource: name.split(/[. ]/, 1)[0]!, writes: !READING_NAME.test(name) }]));
  }
  const isStatement =
    !guess[0].writes && typeof subject === "string" && subject.length > 5 && WRITING_SQL.test(subject);
  return isStatement ? [{ ...guess[0], writes: true }] : guess;
}
