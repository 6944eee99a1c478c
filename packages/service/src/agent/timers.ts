/**
 * Decides when each timer fires. A request's timers are steps, so a timeout cannot expire only because its statement is
 * being held. Scheduled jobs wait until the run is over, or until nothing else can happen.
 */
import { AsyncResource } from "node:async_hooks";
import { enter } from "#runner/node";
import type { ProcessState } from "./process-state.js";
import { BACKGROUND } from "./messages.js";
import { newOwner, type Owner } from "./owners.js";

/** Node's `Timeout`, with the fields that it does not document. */
export interface Timeout {
  _onTimeout: ((...args: unknown[]) => void) | null | undefined;
  _idleTimeout: number;
  _idleStart: number;
  _repeat: number | null;
  hasRef(): boolean;
}

interface Watched {
  readonly timeout: Timeout;
  readonly owner: Owner | undefined;
  /** Its number among the held, from the report that tells of it until it is released. */
  id?: number | undefined;
  /** It fires as soon as it is due, and is waited for. */
  isReleased: boolean;
  /** Set while it is overdue. */
  fire?: (() => void) | undefined;
}

/** A released timer is really waited for, so a longer one is held back as a job is. */
const LONGEST_STEP_MS = 1000;
/** After its response, a request is waited for through this much of its timers. */
const LINGER_MS = 50;

export class Timers {
  readonly #known = new WeakMap<Timeout, Watched>();
  /** Set since the last look. Only then is it known whether they were cleared or unref'd at once. */
  #new: Watched[] = [];
  readonly #awaited = new Set<Watched>();
  readonly #postponed = new Set<Watched>();

  constructor(private readonly agent: ProcessState) {}

  watch(timeout: Timeout, owner: Owner | undefined): void {
    const callback = timeout._onTimeout;
    if (!callback) return;
    // It has been set again by `refresh`.
    const known = this.#known.get(timeout);
    if (known) return void (this.agent.serves(known.owner) && this.#new.push(known));
    const watched: Watched = { timeout, owner, isReleased: false };
    const due = (call: () => void): void => this.#due(watched, call);
    timeout._onTimeout = function (...args) {
      due(() => callback.apply(this, args));
    };
    this.#known.set(timeout, watched);
    if (this.agent.serves(owner)) this.#new.push(watched);
  }

  /** Tells of the timers that have become steps, or ceased to be. Says whether one is about to fire. */
  look(): boolean {
    for (const watched of this.#new.splice(0)) this.#classify(watched);
    let isBusy = false;
    for (const watched of this.#awaited) {
      if (watched.timeout._onTimeout) isBusy ||= watched.isReleased;
      else {
        this.#awaited.delete(watched);
        if (watched.id !== undefined) this.agent.clear(watched.id);
      }
    }
    return isBusy;
  }

  get isOverdue(): boolean {
    return this.#postponed.size > 0;
  }

  /** Whether one that is held back would have kept the process alive. */
  get keepsAlive(): boolean {
    return [...this.#postponed].some(({ timeout }) => timeout._onTimeout && timeout.hasRef());
  }

  catchUp(): void {
    for (const { fire } of this.#postponed) if (fire) setImmediate(fire);
    this.#postponed.clear();
  }

  #classify(watched: Watched): void {
    const { timeout, owner } = watched;
    const delay = timeout._idleTimeout;
    if (!timeout._onTimeout || !timeout.hasRef() || this.#awaited.has(watched)) return;
    if (owner!.isOpen ? delay > LONGEST_STEP_MS : owner!.lingered + delay > LINGER_MS) return;
    this.#awaited.add(watched);
    watched.isReleased = !owner!.isOpen;
    if (watched.isReleased) return void (owner!.lingered += delay);
    watched.id = this.agent.hold({ kind: "timer", delay, owner: owner!.name }, () => {
      watched.id = undefined;
      watched.isReleased = true;
      if (watched.fire) setImmediate(watched.fire);
    });
  }

  #due(watched: Watched, call: () => void): void {
    const { agent } = this;
    const { timeout, owner } = watched;
    if (this.#new.includes(watched)) this.look();
    const isAwaited = this.#awaited.has(watched);
    const fire = (): void => {
      enter(agent.serves(owner) && (isAwaited || owner.isOpen) ? owner : newOwner(BACKGROUND, agent.round));
      watched.fire = undefined;
      this.#awaited.delete(watched);
      if (timeout._repeat && agent.serves(owner)) this.#new.push(watched);
      call();
    };
    if (isAwaited ? watched.isReleased : !agent.holdsJobs) return fire();
    const start = timeout._idleStart;
    const late: () => void = AsyncResource.bind(() => {
      if (watched.fire !== late) return;
      if (timeout._onTimeout && (timeout._repeat || timeout._idleStart === start)) return fire();
      watched.fire = undefined;
    });
    watched.fire = late;
    if (!isAwaited) this.#postponed.add(watched);
  }
}
