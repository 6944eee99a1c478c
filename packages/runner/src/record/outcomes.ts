/** What is known of the errors that calls have thrown. */
import type { Outcome } from "#evidence";
import { isObject } from "../shapes.js";

interface Provenance {
  outcome: Outcome;
  injected: boolean;
}

const known = new WeakMap<object, Provenance>();
const LONGEST_CHAIN = 32;
/** Where a wrapper keeps its cause: the standard place, GraphQL's, Sequelize's and TypeORM's. */
const CAUSE_FIELDS = ["cause", "originalError", "original", "driverError"];

export function noteError(error: unknown, outcome: Outcome, injected: boolean): void {
  if (isObject(error)) known.set(error, { outcome, injected: injected || !!known.get(error)?.injected });
}

/** The messages of the errors that servers have sent in this run. A client makes an error of its own from each. */
const fromServers = new Map<string, Exclude<Outcome, "ok">>();
const MOST_MESSAGES = 1000;
const BY_DOUBT = ["refused", "error", "unknown"];

export function noteServerError(message: string, outcome: Exclude<Outcome, "ok">): void {
  const earlier = fromServers.get(message) ?? outcome;
  if (fromServers.size >= MOST_MESSAGES) fromServers.delete(fromServers.keys().next().value!);
  fromServers.set(message, BY_DOUBT.indexOf(earlier) > BY_DOUBT.indexOf(outcome) ? earlier : outcome);
}

export function forgetServerErrors(): void {
  if (fromServers.size > 0) fromServers.clear();
}

/** Knex puts the statement and a dash before the message. */
function fromServer(error: object): Provenance | undefined {
  const message = error instanceof Error && fromServers.size > 0 ? String(error.message) : "";
  const outcome = fromServers.get(message) ?? fromServers.get(message.slice(message.lastIndexOf(" - ") + 3));
  return outcome && { outcome, injected: false };
}

/** What the protocol says of the server's error that this one was made from, if it was. */
export const serverOutcome = (error: unknown): Outcome | undefined =>
  provenances(error).length > 0 ? outcomeBehind(error) : undefined;

/** What is known of an error, its causes, and the errors that it aggregates. */
function provenances(error: unknown): Provenance[] {
  const chain = new Set([error]);
  for (const link of chain) {
    if (!isObject(link) || chain.size > LONGEST_CHAIN) continue;
    for (const field of CAUSE_FIELDS) chain.add(Reflect.get(link, field));
    // As with `finally`, the error of a `using` clean-up takes the place of the one that it suppressed.
    if ("suppressed" in link) chain.add(Reflect.get(link, "error"));
    if (link instanceof AggregateError) for (const each of link.errors) chain.add(each);
  }
  return [...chain].flatMap((link) => (isObject(link) && (known.get(link) ?? fromServer(link))) || []);
}

/** Whether an error is an injected fault, or says that one caused it. */
export const isInjected = (error: unknown): boolean => provenances(error).some(({ injected }) => injected);

/** The most doubtful outcome among the calls that an error comes from. */
export function outcomeBehind(error: unknown): Exclude<Outcome, "ok"> {
  const outcomes = provenances(error).map(({ outcome }) => outcome);
  if (outcomes.includes("unknown")) return "unknown";
  return outcomes.length > 0 && outcomes.every((outcome) => outcome === "refused") ? "refused" : "error";
}

/** A user's own reading of an error. One that throws, or says anything else, has no say. */
export function classified(
  classify: ((error: unknown) => unknown) | undefined,
  error: unknown,
): Exclude<Outcome, "ok"> | undefined {
  try {
    const outcome = classify?.(error);
    return outcome === "refused" || outcome === "unknown" || outcome === "error" ? outcome : undefined;
  } catch {
    return undefined;
  }
}
