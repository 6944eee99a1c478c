import type { Choice } from "#evidence";
import type { Status } from "../../kernel/source.js";
import { keyOf } from "../../kernel/step.js";
import type { RunContext } from "../scope.js";

/** The requests that a replay sends late, so that a lock's waiters are served in their recorded order. */
export class Postponed {
  readonly #sends = new Map<string, () => void>();

  constructor(private readonly run: RunContext) {}

  /** Says whether the request of this step is one of them. If so, `send` is called at its turn. */
  takes(choice: Choice, send: () => void): boolean {
    const key = keyOf(choice);
    const isLate = this.run.kernel.script?.postponed.has(key) === true;
    if (isLate) this.#sends.set(key, send);
    return isLate;
  }

  /** Sends the next one, if it is due. No other request may be running. */
  sendNext(): Status {
    if (this.#sends.size === 0) return "quiet";
    const { script, schedule } = this.run.kernel;
    const [key, until] = [...script!.postponed].find(([each]) => this.#sends.has(each))!;
    if (script!.next && schedule.choices.length < until) return "listening";
    const send = this.#sends.get(key)!;
    this.#sends.delete(key);
    send();
    return "working";
  }
}
