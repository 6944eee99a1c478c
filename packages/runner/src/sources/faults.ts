import { BadInput } from "#evidence";
import { NO_FAULTS } from "../kernel/step.js";

/**
 * - `reject`: the call fails and has no effect.
 * - `lose-reply`: it has its effect, then fails.
 * - `delay`: it, or its reply, is held while the clock moves.
 * - `drop`: it has no effect and is never answered.
 * - `duplicate`: it has its effect a second time, later.
 */
export type FaultName = "reject" | "lose-reply" | "delay" | "drop" | "duplicate";

export interface FaultOptions<F extends string = FaultName> {
  /** The faults that may strike. None does unless it is named here. */
  faults?: readonly F[];
  /** The longest `delay`, in milliseconds: by default 60,000, and 1,000 with real time. */
  maxDelay?: number;
  /** A budget of its own for this control, in place of a share in the scenario's. */
  maxFaults?: number;
  /** Makes the error of a `reject` or a `lose-reply`, for code that looks at its class or code. */
  error?(fault: "reject" | "lose-reply", call: string): object;
  /** Milliseconds for which a call may wait on real I/O before it counts as blocked and others go on. By default 600. */
  patience?: number;
  /** Asks the server, on a connection of its own, how many calls wait for a lock. It replaces our own question. */
  waiters?(): number | PromiseLike<number>;
}

export const FAULT_NAMES: readonly FaultName[] = ["reject", "lose-reply", "delay", "drop", "duplicate"];

const MAX_DELAY_MS = { virtual: 60_000, real: 1000 };

const ON_A_CONNECTION = ["reject", "lose-reply", "delay"] as const;

/** The faults that a scenario may allow on each kind of I/O that nobody wrapped. */
export const IO_FAULTS = {
  fs: [...ON_A_CONNECTION, "crash", "EIO", "ENOSPC"],
  postgres: ON_A_CONNECTION,
  mysql: ON_A_CONNECTION,
  redis: ON_A_CONNECTION,
  mongodb: ON_A_CONNECTION,
  http: ON_A_CONNECTION,
  websocket: ON_A_CONNECTION,
  socket: ON_A_CONNECTION,
} as const;

export type IoFaults = { readonly [Kind in keyof typeof IO_FAULTS]?: readonly (typeof IO_FAULTS)[Kind][number][] };

export const isCount = (value: number): boolean => value === Infinity || (Number.isInteger(value) && value >= 0);

/** A run's faults so far. */
export interface FaultAccount {
  /** The scenario's `maxFaults`. */
  readonly most: number | undefined;
  /** Faults may strike only while the actors run. */
  isOpen: boolean;
  /** All that were chosen, those out of the scenario's budget, and those that it asked for itself. */
  all: number;
  shared: number;
  asked: number;
}

export function checkFaults(owner: string, faults: unknown, known: readonly string[]): void {
  const stray: unknown = Array.isArray(faults) ? faults.find((fault: string) => !known.includes(fault)) : faults;
  if (stray !== undefined)
    throw new BadInput(`${owner}: faults is a list of ${known.join(", ")}, and got "${String(stray)}"`);
}

/** The faults that may strike the calls of one control, one driver, or one kind of I/O. */
export class FaultBudget {
  /** Whether a call came through while the actors ran. */
  reached = false;
  #struck = 0;

  constructor(
    private readonly account: FaultAccount,
    readonly name: string,
    readonly options: FaultOptions<string>,
    known: readonly string[],
  ) {
    if (typeof name !== "string" || name === "") throw new BadInput("a control or a driver needs a name");
    const { faults, maxDelay = 0, maxFaults = 0, patience = 0, waiters } = options;
    if (faults !== undefined) checkFaults(`"${name}"`, faults, known);
    if (!Number.isFinite(maxDelay) || maxDelay < 0) throw new BadInput(`"${name}": maxDelay must be 0 ms or more`);
    if (!Number.isFinite(patience) || patience < 0) throw new BadInput(`"${name}": patience must be 0 ms or more`);
    if (waiters !== undefined && typeof waiters !== "function")
      throw new BadInput(`"${name}": waiters must be a function`);
    if (!isCount(maxFaults)) throw new BadInput(`"${name}": maxFaults must be a whole number of 0 or more`);
  }

  /** The faults that the budgets still allow. */
  get allowed(): readonly string[] {
    const { faults, maxFaults } = this.options;
    const { isOpen, most, all, shared } = this.account;
    if (faults === undefined || !isOpen) return NO_FAULTS;
    const withinOwn = maxFaults === undefined ? shared < (most ?? 1) : this.#struck < maxFaults;
    return withinOwn && all < (most ?? Infinity) ? faults : NO_FAULTS;
  }

  /** The milliseconds of a `delay` that has this share of the longest. */
  delayOf(amount: number, isVirtual: boolean): number {
    const { maxDelay = isVirtual ? MAX_DELAY_MS.virtual : MAX_DELAY_MS.real } = this.options;
    return Math.min(maxDelay, Math.ceil(amount * maxDelay));
  }

  spend(): void {
    this.#struck++;
    this.account.all++;
    if (this.options.maxFaults === undefined) this.account.shared++;
  }
}
