/** A race, written once for both schedulers, and the parts that the races are built from. */

/** What a scheduler lends to a race. */
export interface Stage {
  /** Gives each method two scheduling points. With `lossy`, one reply in a run may be lost. */
  control<T extends object>(name: string, target: T, lossy?: boolean): T;
  /** A timer. Those of one race are all due together, so their order is a choice. */
  sleep(): Promise<void>;
}

export interface Cast {
  actors: Record<string, () => Promise<unknown>>;
  /** Asked once the actors have ended. */
  holds(): boolean;
}

export interface Race {
  name: string;
  build(stage: Stage, repaired: boolean): Cast;
}

/** A key-value service. Each method is atomic. */
export class Store<V = number> {
  readonly data: Map<string, V>;

  constructor(initial: Record<string, V> = {}) {
    this.data = new Map(Object.entries(initial));
  }

  async get(key: string): Promise<V | undefined> {
    return this.data.get(key);
  }

  async set(key: string, value: V): Promise<void> {
    this.data.set(key, value);
  }

  async delete(key: string): Promise<void> {
    this.data.delete(key);
  }

  async keys(): Promise<string[]> {
    return [...this.data.keys()];
  }

  async swap(key: string, expected: V | undefined, value: V): Promise<boolean> {
    if (this.data.get(key) !== expected) return false;
    this.data.set(key, value);
    return true;
  }
}

/** A service whose calls have no bearing on the race. */
export class Sink {
  async send(_what: unknown): Promise<void> {}
}

/** Makes calls one after another. */
export async function inTurn(count: number, call: (at: number) => Promise<unknown>): Promise<void> {
  for (let at = 0; at < count; at++) await call(at);
}

/** Runs functions one at a time; or, if it is not `real`, as they come. */
export function mutex(real: boolean): <T>(work: () => Promise<T>) => Promise<T> {
  let turn: Promise<unknown> = Promise.resolve();
  return (work) => {
    if (!real) return work();
    const result = turn.then(work);
    turn = result.catch(() => undefined);
    return result;
  };
}

/** `count` actors, named `name0`, `name1` and so on. */
export const crowd = (name: string, count: number, actor: (at: number) => Promise<unknown>): Cast["actors"] =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`${name}${at}`, () => actor(at)]));
