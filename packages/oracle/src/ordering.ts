/** Claims that relate two selections. "Earlier" and "later" compare the places at which events start. */
import { BadInput, encode, type Event, snapshot } from "#evidence";
import { type Claim, doubt, fail, noEvidence, pass, type RunJudgement } from "./claim.js";
import { cutShort, missingEvents } from "./completes.js";
import { Reading, UNREADABLE } from "./reading.js";
import { needFunction, needSelector, type Selector } from "./selectors.js";

export interface Pairing<A, B> {
  /** Pairs only events with equal keys. Give one function for both sides, or one for each. */
  key?: ((event: A | B) => unknown) | readonly [(event: A) => unknown, (event: B) => unknown];
}

type KeyOf = ((event: Event) => unknown) | undefined;

/** Each `a` has a later `b`, at most `within` milliseconds after it. */
export function leadsTo<A extends Event, B extends Event>(
  a: Selector<A>,
  b: Selector<B>,
  { key, within }: Pairing<A, B> & { within?: number } = {},
): Claim {
  if (within !== undefined && !(within >= 0)) throw new BadInput("leadsTo(): `within` must be 0 or more milliseconds");
  return paired("leadsTo", a, b, key, (reading, cause, effects) => {
    const { run } = reading;
    const effect = effects[firstAfter(effects, cause.start)];
    if (effect && effect.time - cause.time <= (within ?? Infinity)) return effect;
    if (effect) {
      const late = `${b.label} came ${effect.time - cause.time} ms after ${a.label}, not within ${within} ms`;
      return missingEvents(run) ?? fail("too-late", late, [cause.id, effect.id]);
    }
    if (within !== undefined && run.endTime - cause.time <= within) {
      return doubt("still-pending", `the run ended before the ${within} ms after ${a.label} had passed`, [cause.id]);
    }
    return cutShort(run) ?? fail("never-happened", `a match of ${a.label} has no later ${b.label}`, [cause.id]);
  });
}

/** Each `b` has an earlier `a`. */
export function precedes<A extends Event, B extends Event>(
  a: Selector<A>,
  b: Selector<B>,
  { key }: Pairing<A, B> = {},
): Claim {
  const swapped = Array.isArray(key) ? key.toReversed() : key;
  return paired("precedes", b, a, swapped, ({ run }, effect, [cause]) => {
    if (cause && cause.start < effect.start) return cause;
    return missingEvents(run) ?? fail("counterexample", `a match of ${b.label} has no earlier ${a.label}`, [effect.id]);
  });
}

/** Each subject needs a partner, which `find` picks from the candidates with its key, in order. */
function paired<S extends Event, C extends Event>(
  predicate: string,
  subjects: Selector<S>,
  candidates: Selector<C>,
  key: unknown,
  find: (reading: Reading, subject: Event, candidates: Event[]) => Event | RunJudgement,
): Claim {
  needSelector(subjects, predicate);
  needSelector(candidates, predicate);
  const [subjectKey, candidateKey] = (Array.isArray(key) ? key : [key, key]) as KeyOf[];
  if (key !== undefined) for (const each of [subjectKey, candidateKey]) needFunction(each, `${predicate}: key`);
  return {
    predicate,
    judge(run) {
      const others = new Reading(run);
      const byKey = new Map<unknown, Event[]>();
      for (const event of others.select(candidates).sort((x, y) => x.start - y.start)) {
        const found = keyOf(others, candidateKey, event);
        if (byKey.get(found)?.push(event) === undefined) byKey.set(found, [event]);
      }

      const reading = new Reading(run);
      const selected = reading.select(subjects);
      const cites = new Set<number>();
      for (const subject of selected) {
        const found = keyOf(reading, subjectKey, subject);
        if (found === UNREADABLE) continue;
        const partner = find(reading, subject, byKey.get(found) ?? []);
        if (!("verdict" in partner)) cites.add(subject.id).add(partner.id);
        // A candidate that could not be read may be the partner.
        else if (partner.verdict === "FAIL" && !others.doubt) return partner;
        else reading.doubt ??= others.doubt ?? partner;
      }
      const held = pass(`each match of ${subjects.label} has its ${candidates.label}`, [...cites]);
      return reading.doubt ?? others.doubt ?? (selected.length === 0 ? noEvidence(subjects.label) : held);
    },
  };
}

/** Keys compare by value. `undefined` is refused: a misspelt field would pair everything with everything. */
function keyOf(reading: Reading, key: KeyOf, event: Event): unknown {
  if (!key) return undefined;
  return reading.attempt([event.id], () => {
    const found = key(reading.guard(event));
    if (found === undefined) throw new Error("its key is undefined");
    return found instanceof Promise ? found : encode(snapshot(found)).toString("latin1");
  });
}

function firstAfter(events: Event[], place: number): number {
  let [low, high] = [0, events.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (events[middle]!.start > place) high = middle;
    else low = middle + 1;
  }
  return low;
}
