/** Claims that relate two selections. "Earlier" and "later" compare the places at which events start. */
import { firstWhere } from "#algorithms";
import { BadInput, type Event, type Run } from "#evidence";
import { type Claim, doubt, fail, noEvidence, pass, type RunJudgement } from "./claim.js";
import { cutShort, missingEvents } from "./completes.js";
import { keyText } from "./key.js";
import { Reading, UNREADABLE } from "./reading.js";
import { needFunction, needSelector, type Selector } from "./selectors.js";

export interface Pairing<A, B> {
  /** Pairs only events with equal keys. Give one function for both sides, or one for each. */
  key?: ((event: A | B) => unknown) | readonly [(event: A) => unknown, (event: B) => unknown];
}

type KeyOf = ((event: Event) => unknown) | undefined;

/** How far a run's record can show that something did not happen. */
interface RecordState {
  clock: Run["clock"];
  endTime: number;
  cutShort: RunJudgement | undefined;
  missing: RunJudgement | undefined;
}

/** Each `a` has a later `b`, at most `within` milliseconds after it. */
export function leadsTo<A extends Event, B extends Event>(
  a: Selector<A>,
  b: Selector<B>,
  { key, within }: Pairing<A, B> & { within?: number } = {},
): Claim {
  if (within !== undefined && !(typeof within === "number" && within >= 0))
    throw new BadInput("leadsTo(): `within` must be 0 or more milliseconds");
  return paired("leadsTo", a, b, key, (record, cause, effects) => {
    if (within !== undefined && record.clock === "none") {
      return doubt("no-clock", `the history has no times in a known unit, so ${within} ms cannot be measured`, [
        cause.id,
      ]);
    }
    const effect = laterThan(cause, effects);
    if (effect && effect.time - cause.time <= (within ?? Infinity)) return effect;
    if (effect) {
      const late = `${b.label} came ${effect.time - cause.time} ms after ${a.label}, not within ${within} ms`;
      return record.missing ?? fail("too-late", late, [cause.id, effect.id]);
    }
    if (within !== undefined && record.endTime - cause.time <= within) {
      return doubt("still-pending", `the run ended before the ${within} ms after ${a.label} had passed`, [cause.id]);
    }
    return record.cutShort ?? fail("never-happened", `a match of ${a.label} has no later ${b.label}`, [cause.id]);
  });
}

/** Each `b` has an earlier `a`. */
export function precedes<A extends Event, B extends Event>(
  a: Selector<A>,
  b: Selector<B>,
  { key }: Pairing<A, B> = {},
): Claim {
  const swapped = Array.isArray(key) ? key.toReversed() : key;
  return paired("precedes", b, a, swapped, (record, effect, causes) => {
    const [first] = causes;
    const cause =
      first && first.start < effect.start ? first : peersOf(effect, causes).find((peer) => follows(effect, peer));
    if (cause) return cause;
    return record.missing ?? fail("counterexample", `a match of ${b.label} has no earlier ${a.label}`, [effect.id]);
  });
}

/** Each subject needs a partner, which `find` picks from the candidates with its key, in order. */
function paired<S extends Event, C extends Event>(
  predicate: string,
  subjects: Selector<S>,
  candidates: Selector<C>,
  key: unknown,
  find: (record: RecordState, subject: Event, candidates: Event[]) => Event | RunJudgement,
): Claim {
  needSelector(subjects, predicate);
  needSelector(candidates, predicate);
  const [subjectKey, candidateKey] = (Array.isArray(key) ? key : [key, key]) as KeyOf[];
  if (key !== undefined) for (const each of [subjectKey, candidateKey]) needFunction(each, `the key of ${predicate}`);
  const held = `each match of ${subjects.label} has its ${candidates.label}`;
  return {
    predicate,
    judge(run) {
      const others = new Reading(run);
      const byKey = new Map<unknown, Event[]>();
      for (const event of others.select(candidates).sort((x, y) => x.start - y.start)) {
        const found = keyOf(others, candidateKey, event);
        if (byKey.get(found)?.push(event) === undefined) byKey.set(found, [event]);
      }

      const record = { clock: run.clock, endTime: run.endTime, cutShort: cutShort(run), missing: missingEvents(run) };
      const reading = new Reading(run);
      const selected = reading.select(subjects);
      const cites = new Set<number>();
      for (const subject of selected) {
        const found = keyOf(reading, subjectKey, subject);
        if (found === UNREADABLE) continue;
        const group = byKey.get(found) ?? [];
        const partner = find(record, subject, group);
        if (!("verdict" in partner)) {
          cites.add(subject.id).add(partner.id);
          continue;
        }
        // A candidate that could not be read, or that has no order with the subject, may be the partner.
        const judgement = others.doubt ?? unordered(subject, group) ?? partner;
        if (judgement.verdict === "FAIL") return judgement;
        reading.doubt ??= judgement;
      }
      return (
        reading.doubt ?? others.doubt ?? (selected.length === 0 ? noEvidence(subjects.label) : pass(held, [...cites]))
      );
    },
  };
}

function keyOf(reading: Reading, key: KeyOf, event: Event): unknown {
  if (!key) return undefined;
  return reading.attempt([event.id], () => {
    const found = key(reading.guard(event));
    return found instanceof Promise ? found : keyText(found);
  });
}

/** An imported history can give two events one place. */
const peersOf = (subject: Event, candidates: Event[]): Event[] =>
  candidates.slice(
    firstWhere(0, candidates.length, (at) => candidates[at]!.start >= subject.start),
    firstWhere(0, candidates.length, (at) => candidates[at]!.start > subject.start),
  );

/** Of two events at one place, whether one is a process's later call. A HAR's one actor is a whole browser. */
const follows = (later: Event, earlier: Event): boolean =>
  later.actor === earlier.actor && later.id > earlier.id && later.kind === "action" && later.via !== "http";

const laterThan = (subject: Event, candidates: Event[]): Event | undefined =>
  peersOf(subject, candidates).find((peer) => follows(peer, subject)) ??
  candidates[firstWhere(0, candidates.length, (at) => candidates[at]!.start > subject.start)];

function unordered(subject: Event, candidates: Event[]): RunJudgement | undefined {
  const peer = peersOf(subject, candidates).findLast(
    (each) => each !== subject && !follows(each, subject) && !follows(subject, each),
  );
  return (
    peer && doubt("unordered", "two events began at the same place, so their order is not known", [subject.id, peer.id])
  );
}
