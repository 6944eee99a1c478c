import type { Driver } from "#runner";
import type { Volume } from "./volume.js";

export type Locked = <T>(path: string, work: () => T | PromiseLike<T>) => Promise<T>;

/** Advisory locks, by path. Each try and each release is a controlled call, so the scheduler picks among waiters. */
export function locks(driver: Driver, volume: Volume): Locked {
  /** For each lock that is held, a promise of its release. */
  const held = new Map<string, Promise<void>>();

  function take(path: string): (() => void) | undefined {
    if (held.has(path)) return undefined;
    let wakeWaiters: () => void;
    held.set(path, new Promise((resolve) => (wakeWaiters = resolve)));
    const release = (): void => {
      forget();
      held.delete(path);
      wakeWaiters();
    };
    const forget = driver.onCrash(release);
    return release;
  }

  return async (given, work) => {
    const path = volume.locate(given);
    const input = [volume.show(path)];
    let release: (() => void) | undefined;
    while (!(release = await volume.call({ method: "lock", input, effect: () => take(path), output: Boolean }))) {
      await held.get(path);
    }
    try {
      return await work();
    } finally {
      // As with closing a file, an error does not keep the lock.
      await volume.call({ method: "unlock", input, effect: release }).catch(release);
    }
  };
}
