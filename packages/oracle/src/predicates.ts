import type { Event } from "#evidence";
import { type Claim, doubt, fail, idsOf, noEvidence, pass } from "./claim.js";
import { cutShort } from "./completes.js";
import { fieldUseOf } from "./missing-fields.js";
import { Reading, UNREADABLE } from "./reading.js";
import { needFunction, needSelector, type Selector } from "./selectors.js";

type Test<E> = (event: E) => boolean;

const ANY = (): boolean => true;

function universal<E extends Event>(predicate: string, events: Selector<E>, test: Test<E>, wanted: boolean): Claim {
  needSelector(events, predicate);
  needFunction(test, predicate);
  const broken = `a match of ${events.label} ${wanted ? "fails" : "passes"} the test`;
  const held = `${wanted ? "every" : "no"} match of ${events.label} passes the test`;
  return {
    predicate,
    judge(run) {
      const reading = new Reading(run);
      const selected = reading.select(events);
      const counterexample = selected.find((event) => reading.test(test, event) === !wanted);
      if (counterexample) return fail("counterexample", broken, [counterexample.id]);
      if (reading.doubt || selected.length === 0) return reading.doubt ?? noEvidence(events.label);
      return pass(held, idsOf(selected), reading.fieldsRead(test, selected));
    },
  };
}

/** Every match passes the test. */
export const always = <E extends Event>(events: Selector<E>, test: Test<E>): Claim =>
  universal("always", events, test, true);

/** No match passes the test. The selector must still match something: a misspelt name must not pass. */
export const never = <E extends Event>(events: Selector<E>, test: Test<E>): Claim =>
  universal("never", events, test, false);

/** Each run has a match that passes the test. */
export function eventually<E extends Event>(events: Selector<E>, test: Test<E> = ANY): Claim {
  needSelector(events, "eventually");
  needFunction(test, "eventually");
  const held = `a match of ${events.label} passes the test`;
  return {
    predicate: "eventually",
    judge(run) {
      const reading = new Reading(run);
      const selected = reading.select(events);
      const witness = selected.find((event) => reading.test(test, event));
      if (witness) return pass(held, [witness.id], reading.fieldsRead(test, [witness], selected));
      // Not neutral: the claim is about each run, so another run's witness says nothing of this one.
      if (selected.length === 0) return reading.doubt ?? { ...noEvidence(events.label), neutral: false };
      const missing = fail("never-happened", `no match of ${events.label} passes the test`, idsOf(selected));
      return reading.doubt ?? cutShort(run) ?? missing;
    },
  };
}

/** Some run has a match that passes the test. It shows coverage, so it is never FAIL. */
export function sometimes<E extends Event>(events: Selector<E>, test: Test<E> = ANY): Claim {
  needSelector(events, "sometimes");
  needFunction(test, "sometimes");
  const held = `a match of ${events.label} passes the test`;
  const noWitness = { ...doubt("no-witness", `no match of ${events.label} passed the test in any run`), neutral: true };
  return {
    predicate: "sometimes",
    judge(run) {
      const reading = new Reading(run);
      const selected = reading.select(events);
      const witness = selected.find((event) => reading.test(test, event));
      if (witness) return pass(held, [witness.id], reading.fieldsRead(test, [witness], selected));
      return reading.doubt ?? (selected.length === 0 ? noEvidence(events.label) : noWitness);
    },
  };
}

/** The answer of a user's own rule. */
export type Finding =
  | boolean
  | { holds: boolean; cites?: readonly (number | { id: number })[]; message?: string }
  /** The rule cannot tell. The reason `no-evidence` gives way when another run passes; any other stands. */
  | { inconclusive: string; cites?: readonly (number | { id: number })[]; message?: string };

/**
 * A rule of your own over all the matches. In a run that was cut short, `false` is FAIL only if it cites its
 * counterexample: otherwise the missing events may be the cause.
 */
export function claim<E extends Event>(events: Selector<E>, rule: (all: E[]) => Finding): Claim {
  needSelector(events, "claim");
  needFunction(rule, "claim");
  return {
    predicate: "claim",
    judge(run) {
      const reading = new Reading(run);
      const selected = reading.select(events);
      if (reading.doubt) return reading.doubt;
      if (selected.length === 0) return noEvidence(events.label);
      const copy = (): E[] => selected.map((event) => reading.guard(event));
      const found = reading.attempt([], () => {
        const answer = rule(copy());
        return answer instanceof Promise ? answer : understand(answer, run.events.length);
      });
      if (found === UNREADABLE || found instanceof Promise) return reading.doubt!;

      const { holds, inconclusive, cites, message } = found;
      if (inconclusive !== undefined) {
        const neutral = inconclusive === "no-evidence";
        return { ...doubt(inconclusive, message ?? "the rule cannot tell", cites), neutral };
      }
      const cited = cites.length > 0 ? cites : idsOf(selected);
      if (holds)
        return pass(message ?? "the rule holds", cited, fieldUseOf(rule, [{ id: selected[0]!.id, copy }], selected));
      const broken = fail("counterexample", message ?? "the rule does not hold", cited);
      return cites.length > 0 ? broken : (cutShort(run) ?? broken);
    },
  };
}

interface Understood {
  holds?: boolean;
  inconclusive?: string;
  cites: number[];
  message?: string;
}

function understand(answer: Finding, eventCount: number): Understood {
  if (typeof answer === "boolean") return { holds: answer, cites: [] };
  const { holds, inconclusive, cites = [], message } = (answer ?? {}) as Partial<Understood>;
  if (typeof inconclusive !== "string" && (typeof holds !== "boolean" || inconclusive !== undefined)) {
    throw new Error("its answer is neither a boolean nor { holds, cites }");
  }
  const ids = (cites as (number | { id: number })[]).map((cite) => (typeof cite === "number" ? cite : cite.id));
  const stray = ids.findIndex((id) => !Number.isInteger(id) || id < 0 || id >= eventCount);
  if (stray >= 0) throw new Error(`it cites ${ids[stray]}, which is not the id of an event`);
  return { holds, inconclusive, cites: ids, message: message === undefined ? undefined : String(message) };
}
