/**
 * What a scenario's real calls have done before in this process. Silence cannot tell a blocked call from a slow one,
 * but `SELECT … FOR UPDATE` that mostly takes 1 ms, and once took over 600, is one that blocks. `COMMIT` never is.
 */

/** What is left of the slowest time with each new call, so that one stall is soon forgotten. */
const FADE = 0.9;
/** Beyond this many, statements share a habit. */
const MAX_HABITS = 200;
const STATEMENT_CHARACTERS = 200;

export class Habit {
  /** It has been silent for the whole of its patience. */
  hasBlocked = false;
  /** About the longest that it has lately taken when it was not blocked. */
  slowest: number | undefined;

  /** Whether an unusual silence means that it is blocked. */
  get isKnownToBlock(): boolean {
    return this.hasBlocked && this.slowest !== undefined;
  }

  took(milliseconds: number): void {
    this.slowest = Math.max(milliseconds, (this.slowest ?? 0) * FADE);
  }
}

const byScenario = new WeakMap<object, Map<string, Habit>>();

/** A first argument such as `COMMIT` or `DELETE … WHERE id = 7`, less its literals. A key or an id is no statement. */
function statementIn(subject: unknown): string {
  const text = typeof subject === "string" ? subject : (subject as { text?: unknown } | undefined)?.text;
  if (typeof text !== "string") return "";
  const statement = text.slice(0, STATEMENT_CHARACTERS);
  return /\s|^[A-Z]+$/.test(statement) ? statement.replaceAll(/'[^']*'|\d+/g, "") : "";
}

export function habitOf(scenario: object, name: string, subject: unknown): Habit {
  const habits = byScenario.get(scenario) ?? byScenario.set(scenario, new Map()).get(scenario)!;
  const exact = `${name}\0${statementIn(subject)}`;
  const key = habits.size < MAX_HABITS || habits.has(exact) ? exact : name;
  return habits.get(key) ?? habits.set(key, new Habit()).get(key)!;
}
