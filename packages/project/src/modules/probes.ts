/** What the probes in instrumented source call. Each thread has one set. */

/** How instrumented source names the probes. Where there are none, as in a function sent to a browser, it runs as written. */
export const PROBES = "globalThis.__inquest?.";

export class Probes {
  /** The site at which `at` says yes. */
  active = -1;
  /** Laps of instrumented loops since this was last set to 0, and how many are allowed. */
  laps = 0;
  lapLimit = Infinity;
  /** A loop was stopped. */
  spun = false;
  /** Instrumented modules whose code has begun to run, and has not come to its end. */
  loading = 0;
  #seen: boolean[] = [];

  constructor(private readonly onReach?: (site: number) => void) {
    Object.defineProperty(globalThis, "__inquest", { value: this, configurable: true });
  }

  at(site: number): boolean {
    if (this.#seen[site] !== true) {
      this.#seen[site] = true;
      this.onReach?.(site);
    }
    return site === this.active;
  }

  lap(): void {
    if (++this.laps <= this.lapLimit && !this.spun) return;
    this.spun = true;
    throw new Error(`a loop was stopped after ${this.lapLimit} laps`);
  }

  begin(): void {
    this.loading++;
  }

  end(): void {
    this.loading--;
  }

  /** The sites that were reached since the last call. */
  take(): number[] {
    const sites = Object.keys(this.#seen).map(Number);
    this.#seen = [];
    return sites;
  }
}
