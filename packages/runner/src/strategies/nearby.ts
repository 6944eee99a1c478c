import type { Choice } from "#evidence";
import { fractionOf, mixText, type Rng } from "../rng.js";
import type { Step, Work } from "../kernel/step.js";
import { Ranked } from "./ranked.js";

/** One actor's recorded calls and timers, and how far the present run has got with them. */
interface Part {
  /** Positions in the schedule, for each call its own and those of its later steps. */
  calls: { name: string; positions: number[]; isUsed: boolean }[];
  /** All calls before this one are used, or were passed over. */
  next: number;
}

/**
 * Follows a schedule in code that has changed, by one guess at how. A name that the schedule lacks is either a new name
 * for the call that was due, or a call that was added; so, now and then, is a call of a known name. Each run guesses
 * anew, and keeps to its guess for a name, so a few edits leave only a few guesses to try.
 */
export class Nearby extends Ranked {
  readonly #parts = new Map<string, Part>();
  readonly #names = new Set<string>();
  /** The positions that are left for the later steps of each call. */
  readonly #rest = new Map<Work, number[]>();
  readonly #salt: number;
  /** The chances that a new name is a renaming, that a known call is an added one, and that a call was removed. */
  readonly #odds: { renamed: number; added: number; removed: number };

  constructor(
    schedule: readonly Choice[],
    private readonly rng: Rng,
  ) {
    super(schedule);
    this.#salt = rng.next();
    const rare = (): number => (rng.float() < 0.5 ? 0 : 2 ** (-1 - 4 * rng.float()));
    this.#odds = { renamed: rng.among([0, 0.5, 0.5, 0.8, 1]), added: rare(), removed: rng.float() < 0.5 ? 0 : rare() };
    const calls = new Map<string, Part["calls"][number]>();
    schedule.forEach(({ actor, point, name, nth }, position) => {
      if (point !== "call" && point !== "reply") return;
      const part = this.#parts.get(actor) ?? this.#parts.set(actor, { calls: [], next: 0 }).get(actor)!;
      const key = `${actor}\0${name}\0${nth}`;
      if (!calls.has(key)) part.calls.push(calls.set(key, { name, positions: [], isUsed: false }).get(key)!);
      calls.get(key)!.positions.push(position);
      this.#names.add(name);
    });
  }

  protected override place(step: Step): number | undefined {
    const { choice, work } = step;
    const part = this.#parts.get(choice.actor);
    if (!part || (choice.point !== "call" && choice.point !== "reply")) return super.place(step);
    if (!this.#rest.has(work)) this.#rest.set(work, this.#match(part, choice.name));
    return this.#rest.get(work)!.shift();
  }

  #match(part: Part, name: string): number[] {
    const { rng } = this;
    const { calls } = part;
    const guess = mixText(this.#salt, name);
    while (part.next < calls.length && (calls[part.next]!.isUsed || rng.float() < this.#odds.removed)) part.next++;
    const isKnown = this.#names.has(name);
    const isAdded = isKnown ? rng.float() < this.#odds.added : fractionOf(guess) >= this.#odds.renamed;
    let at = isAdded ? calls.length : part.next;
    while (isKnown && at < calls.length && (calls[at]!.isUsed || calls[at]!.name !== name)) at++;
    const call = calls[at];
    if (call) {
      call.isUsed = true;
      if (!isKnown || rng.float() < 0.5) part.next = at;
      return [...call.positions];
    }
    // An added call comes with the step before it, or waits with the one after.
    const following = calls[part.next]?.positions[0];
    return following !== undefined && guess & 1 ? [following - 0.5, following - 0.5] : [];
  }
}
