/** Brings a service to the state from which one scenario's runs start, and checks that resetting its stores is enough. */
import type { Round } from "./agent/messages.js";
import type { Checkpoint, Deployment } from "./deployment.js";
import { type PlainService, plainServiceOf } from "./plain.js";

type Prepare = ((service: PlainService) => unknown) | undefined;

/** What a run came to. Memory that earlier runs have left shows in it. */
export interface Outcome {
  failed: string[];
  statuses: number[];
  written: string[];
  /** How many of its statements read what it wrote. A cache leaves some out, and with them the races that need it cold. */
  reads: number;
}

const TOO_MANY_REQUESTS = 429;

const keyOf = ({ failed, statuses, written }: Outcome): string =>
  JSON.stringify([failed, statuses.toSorted(), written.toSorted()]);

/** Whether memory shows in two runs of one schedule, the second of them on processes that have seen more. */
const differs = (cold: Outcome, warm: Outcome): boolean => keyOf(cold) !== keyOf(warm) || warm.reads < cold.reads;

export class Preparation {
  /** The service's memory has been seen to change what runs do. */
  restartsEachRun = false;
  #state: { checkpoint: Checkpoint; prepared: unknown } | undefined;
  /** Whether the present run is the first that the processes have seen. */
  #isFresh = false;
  /** The outcomes that new processes have given. */
  readonly #known = new Set<string>();
  /** The first run's outcome, until that run has been made again. */
  #first: Outcome | undefined;
  #wasRepeated = false;
  /** `prepare` has itself compared used processes with new ones. */
  #wasCompared = false;
  /** The outcome of a run that is being made again on new processes. */
  #doubted: Outcome | undefined;

  constructor(private readonly deployment: Deployment) {}

  /** Returns what `prepare` did. */
  async begin(prepare: Prepare, round: Round): Promise<unknown> {
    const { deployment } = this;
    const needsNew = this.restartsEachRun || this.#doubted !== undefined || round.isLive;
    if (!deployment.isRunning || (needsNew && deployment.isUsed)) await deployment.restart();
    const { isUsed } = deployment;
    try {
      return await this.#enter(prepare, round);
    } catch (error) {
      // Earlier runs may have changed a table's columns, or used up a rate limit.
      if (!isUsed) throw error;
      await deployment.restart();
      return await this.#enter(prepare, round);
    }
  }

  /** Whether the run must be made again before it counts. */
  doubts(outcome: Outcome): boolean {
    const key = keyOf(outcome);
    const [doubted, first] = [this.#doubted, this.#first];
    this.#doubted = this.#first = undefined;
    if (this.#isFresh) this.#known.add(key);
    if (doubted) {
      const failsAlike = outcome.failed.length > 0 && outcome.failed.join() === doubted.failed.join();
      if (failsAlike) this.#known.add(keyOf(doubted));
      // A rate limit needs a restart only when it is met.
      else this.restartsEachRun ||= differs(outcome, doubted) && !doubted.statuses.includes(TOO_MANY_REQUESTS);
      return false;
    }
    const { failed, statuses, written } = outcome;
    if (this.restartsEachRun || (statuses.length === 0 && failed.length === 0)) return false;
    const isSuspect = failed.length > 0 || written.length === 0 || statuses.includes(TOO_MANY_REQUESTS);
    // Another scenario may have filled a cache, so that two runs would agree and both be wrong.
    const isUntried = this.#known.size === 0 && !this.#wasCompared;
    if (isUntried || (isSuspect && !this.#known.has(key)) || (first && differs(first, outcome))) {
      this.#doubted = outcome;
      return true;
    }
    if (this.#wasRepeated || failed.length > 0) return false;
    [this.#wasRepeated, this.#first] = [true, outcome];
    return true;
  }

  async #enter(prepare: Prepare, round: Round): Promise<unknown> {
    const { deployment } = this;
    const { isUsed, starts } = deployment;
    deployment.isUsed = true;
    if (this.#state?.checkpoint.start !== starts) {
      await deployment.restore(deployment.initial);
      const restartEachRun = (isNeeded = true): void => {
        this.#wasCompared = true;
        this.restartsEachRun ||= isNeeded;
      };
      const prepared = await prepare?.(plainServiceOf(deployment, restartEachRun));
      this.#state = { prepared, checkpoint: await deployment.checkpoint() };
    }
    this.#isFresh = !isUsed || deployment.starts !== starts;
    deployment.isUsed = true;
    await deployment.restore(this.#state.checkpoint, round);
    return this.#state.prepared;
  }
}
