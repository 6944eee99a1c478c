/** A rule yields a finding for each time that it is triggered; this makes a claim of it. */
import type { Claim, Event } from "inquest";
import type { Timeline } from "./steps.js";
import { timelineOf } from "./timeline.js";

/** The reasons for which a transcript leaves a rule open, as against a transcript that is damaged. */
export const UNOBSERVED = ["no-evidence", "encrypted", "unclear", "not-recorded", "unfinished", "unenforced"] as const;

/** The first is where it happened. */
type Cited = (Event | { event: Event } | undefined)[];

export interface Finding {
  verdict: "PASS" | "FAIL" | "INCONCLUSIVE";
  reason: string;
  message: string;
  events: Event[];
}

export interface Rule {
  /** What a PASS says. */
  holds: string;
  /** What the run never did, if the rule was not triggered. */
  untriggered: string;
  check(timeline: Timeline): Iterable<Finding>;
}

const MOST_CITED = 40;

const eventsOf = (cited: Cited): Event[] =>
  cited.flatMap((each) => (each === undefined ? [] : "event" in each ? each.event : each));

export const kept = (...cited: Cited): Finding => ({
  verdict: "PASS",
  reason: "holds",
  message: "",
  events: eventsOf(cited),
});

/** `remedy` says what the root should have done. */
export const broke = (what: string, remedy: string, ...cited: Cited): Finding => ({
  verdict: "FAIL",
  reason: "counterexample",
  message: `${what}. ${remedy}.`,
  events: eventsOf(cited),
});

export const unsure = (reason: (typeof UNOBSERVED)[number], what: string, ...cited: Cited): Finding => ({
  verdict: "INCONCLUSIVE",
  reason,
  message: what,
  events: eventsOf(cited),
});

export function claimOf(rule: Rule): Claim {
  return {
    predicate: "protocol",
    judge(run) {
      const timeline = timelineOf(run);
      const found = { FAIL: new Found(), INCONCLUSIVE: new Found(), PASS: new Found() };
      for (const finding of rule.check(timeline)) found[finding.verdict].add(finding);

      const { first, others } = found.FAIL.first ? found.FAIL : found.INCONCLUSIVE;
      if (first) {
        const { verdict, reason, events } = first;
        const message = `line ${events[0]!.start}: ${first.message}${alsoAt([...new Set(others)].filter((line) => line !== events[0]!.start))}`;
        return { verdict, reason, message, cites: idsOf(events) };
      }
      const { first: witness, others: more, events } = found.PASS;
      if (witness) {
        const times = more.length === 0 ? "once" : `${more.length + 1} times`;
        const message = `${rule.holds} (checked ${times})${witness.message}`;
        return { verdict: "PASS", reason: "holds", message, cites: idsOf(events) };
      }
      const message = timeline.launches.length === 0 ? "the transcript has no launch" : rule.untriggered;
      return { verdict: "INCONCLUSIVE", reason: "no-evidence", message, cites: [], neutral: true };
    },
  };
}

/** The findings of one verdict: the first in full, and the lines of the others. */
class Found {
  first: Finding | undefined;
  readonly others: number[] = [];
  readonly events: Event[] = [];

  add(finding: Finding): void {
    if (this.first) this.others.push(finding.events[0]!.start);
    this.first ??= finding;
    if (this.events.length < MOST_CITED) this.events.push(...finding.events);
  }
}

const idsOf = (events: Event[]): number[] => [...new Set(events.map(({ id }) => id))].sort((a, b) => a - b);

function alsoAt(lines: number[]): string {
  if (lines.length === 0) return "";
  const rest = lines.length > 5 ? ` and ${lines.length - 5} more` : "";
  return ` (Also at ${lines.length === 1 ? "line" : "lines"} ${lines.slice(0, 5).join(", ")}${rest}.)`;
}
