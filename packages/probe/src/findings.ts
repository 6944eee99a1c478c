/** The order in which results are shown, and which of them have one cause. */
import type { ClaimResult, Event, Result } from "#evidence";
import type { Finding } from "./compare/serializable.js";
import { HARMS } from "./compare/wording.js";

export const failureOf = ({ receipt }: Result): ClaimResult | undefined =>
  receipt.claims.find(({ verdict }) => verdict === "FAIL");

/** A statement by its line and its text. A library may send every statement from one line. */
const statementOf = (event: Event): string => {
  const [first] = "input" in event && Array.isArray(event.input) ? (event.input as unknown[]) : [];
  return JSON.stringify([
    event.name,
    event.source,
    typeof first === "string" ? first.replace(/'[^']*'|\b[\w-]*\d[\w-]*/g, "") : "",
  ]);
};

/** Equal for two failures in which the same statements raced, or else in which the same things differ in the same way. */
function causeOf(result: Result): string | undefined {
  const claim = failureOf(result);
  const { harm, places = [] } = (claim?.detail ?? {}) as Partial<Finding>;
  const events = result.receipt.runs[claim?.run ?? 0]?.events ?? [];
  const raced = claim?.cause?.race?.map((id) => statementOf(events[id]!));
  return raced ? raced.sort().join() : places.length > 0 ? `${harm} ${places.toSorted().join()}` : undefined;
}

function rankOf(result: Result): number {
  const { verdict } = result.receipt;
  if (verdict !== "FAIL") return HARMS.length + (verdict === "PASS" ? 1 : 0);
  // A failure with no detail is a crash or a deadlock.
  return HARMS.indexOf((failureOf(result)?.detail as Finding | undefined)?.harm ?? "error");
}

/** The results in groups of one cause, the worst first. */
export function grouped(results: readonly Result[]): Result[][] {
  const groups = new Map<unknown, Result[]>();
  for (const result of results.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    const key = causeOf(result) ?? result;
    groups.set(key, [...(groups.get(key) ?? []), result]);
  }
  return [...groups.values()];
}
