/** Places to work in, side by side. A list will do; the `length` of anything else may change at any time. */
export interface Lanes<L> {
  readonly length: number;
  at(index: number): L | undefined;
}

/** How soon a new lane gets work while all the others are busy. */
const LOOK_MS = 100;

/**
 * Calls `work` for each free lane, for as long as there is work. After an error the other lanes end what they have
 * begun, or they would start workers that nobody closes.
 */
export function keepBusy<L>(
  lanes: Lanes<L>,
  hasWork: () => boolean,
  work: (lane: L, index: number) => Promise<void>,
): Promise<void> {
  const busy = new Set<number>();
  const errors: unknown[] = [];
  return new Promise((resolve, reject) => {
    const timer = Array.isArray(lanes) ? undefined : setInterval(fill, LOOK_MS);
    function fill(): void {
      for (let index = 0, { length } = lanes; busy.size < length && errors.length === 0 && hasWork(); index++) {
        if (busy.has(index)) continue;
        busy.add(index);
        void work(lanes.at(index)!, index)
          .catch((error: unknown) => errors.push(error))
          .then(() => busy.delete(index))
          .then(fill);
      }
      if (busy.size > 0) return;
      clearInterval(timer);
      if (errors.length > 0) reject(errors[0]);
      else resolve();
    }
    fill();
  });
}
