import { busier, type Status, type StepSource } from "../kernel/source.js";
import { listeningTime, real } from "../node/real.js";
import { outside, type RunContext } from "./scope.js";

/** How long other steps wait for real work that may never end. Local work that does end takes far less. */
export const PATIENCE_MS = 1000;
/** What Node has set going comes within this many turns of its loop: a closing handle takes the longest. */
const TURNS = 3;

interface Wait {
  until: number;
  afterwards: Status;
}

/** Real work that a run waits for, and that is no step. */
export class RealWork implements StepSource {
  readonly #waits = new Set<Wait>();
  readonly #probes: (() => boolean)[] = [];
  #turnsLeft = 0;

  constructor(private readonly run: RunContext) {}

  status(): Status {
    if (this.#turnsLeft > 0 || this.#probes.some((probe) => probe())) return "working";
    const now = this.#waits.size > 0 ? listeningTime() : 0;
    let status: Status = "quiet";
    for (const { until, afterwards } of this.#waits) status = busier(status, now < until ? "working" : afterwards);
    return status;
  }

  /** The run is `working` for this long, and then has the other status, until the function that it returns is called. */
  begin(patience = PATIENCE_MS, afterwards: Status = "waiting"): () => void {
    const wait = { until: listeningTime() + patience, afterwards };
    this.#waits.add(wait);
    return () => void (this.#waits.delete(wait) && this.run.kernel.changed());
  }

  /** The run is `working` for this long, for work whose end nothing tells of. */
  pause(milliseconds: number): void {
    this.begin(milliseconds, "quiet");
  }

  /** While the probe says true, the run is `working`. */
  addProbe(probe: () => boolean): void {
    this.#probes.push(probe);
  }

  /** Lets the event loop turn before the next step. */
  soon(): void {
    const isTurning = this.#turnsLeft > 0;
    this.#turnsLeft = TURNS;
    const turn = (): void => void (--this.#turnsLeft > 0 ? real.setImmediate(turn) : this.run.kernel.changed());
    if (!isTurning) outside(() => real.setImmediate(turn));
  }
}
