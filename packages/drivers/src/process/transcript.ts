import type { Driver } from "#runner";
import type { Exit, StreamName } from "./life.js";

/**
 * What a process did, as observations. With real time they are recorded as they come. Under virtual time their place
 * among the steps would be chance, so each is held until the scenario has waited for it, or the run ends.
 */
export class Transcript {
  readonly #held: Record<StreamName | "exit", unknown[]> = { stdout: [], stderr: [], exit: [] };
  /** A shared process belongs to no run. */
  readonly #isShared: boolean;

  constructor(
    private readonly driver: Driver,
    private readonly name: string,
  ) {
    this.#isShared = driver.shared;
  }

  /** Records what the scenario did to the process. */
  did(what: "start" | "stdin", value: unknown): void {
    this.#observe(what, value);
  }

  fault(name: string, value?: unknown): void {
    if (!this.#isShared) this.driver.fault(name, this.name, value);
  }

  /** Records what the process did. */
  heard(what: StreamName | "exit", value: Buffer | Exit): void {
    if (this.#isShared || this.driver.time === "real") this.#observe(what, value);
    else this.#held[what].push(value);
  }

  /** Records a stream's held lines, up to and including this one. */
  releaseThrough(stream: StreamName, line: Buffer): void {
    const held = this.#held[stream];
    for (const each of held.splice(0, held.indexOf(line) + 1)) this.#observe(stream, each);
  }

  release(): void {
    for (const [what, held] of Object.entries(this.#held)) for (const each of held.splice(0)) this.#observe(what, each);
  }

  #observe(what: string, value: unknown): void {
    if (!this.#isShared) this.driver.observe(this.name, `${this.name}.${what}`, value);
  }
}
