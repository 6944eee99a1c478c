/**
 * Which controlled call a connection is working for. A call that finds its connection busy, or its pool empty, writes
 * nothing: it lies dormant in the client's queue, and its request is later written by whatever code frees the way.
 */
import type { RealCall } from "./watch.js";

/** The last controlled call that used each connection, in this run or an earlier one. */
const users = new WeakMap<object, RealCall>();

export const isControlledLine = (line: object): boolean => users.has(line);

export class Lines {
  /** Calls whose effect has begun, and that wait for no I/O that we know of. The oldest comes first. */
  readonly dormant = new Set<RealCall>();
  #controls: Set<string> | undefined;
  #unanswered: Set<object> | undefined;

  /** The dormant calls of controls that have done real I/O in this run. */
  get queued(): RealCall[] {
    return [...this.dormant].filter((call) => this.isReal(call));
  }

  isReal({ control }: RealCall): boolean {
    return this.#controls?.has(control) ?? false;
  }

  userOf(line: object): RealCall | undefined {
    return users.get(line);
  }

  /** Notes a write. With no `call`, the line stays with its last user until `claim`. */
  asked(line: object, call = users.get(line)!): void {
    users.set(line, call);
    (this.#controls ??= new Set()).add(call.control);
    (this.#unanswered ??= new Set()).add(line);
  }

  /** Says whether the line was waiting for an answer. */
  answered(line: object): boolean {
    return this.#unanswered?.delete(line) ?? false;
  }

  awaitsAnswer(call: RealCall): boolean {
    return [...(this.#unanswered ?? [])].some((line) => users.get(line) === call);
  }

  /**
   * Gives a request that no waiting call accounts for to one of the same control: `preferred`, or else the oldest
   * dormant one, since queues are fair. Returns that call.
   */
  claim(isWaiting: (call: RealCall) => boolean, preferred: RealCall | undefined): RealCall | undefined {
    for (const line of this.#unanswered ?? []) {
      const user = users.get(line)!;
      if (isWaiting(user)) continue;
      const claimant = [preferred, ...this.dormant].find((call) => call?.control === user.control);
      if (claimant) return users.set(line, claimant).get(line);
      this.answered(line);
    }
    return undefined;
  }
}
