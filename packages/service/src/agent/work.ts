/** Knows whether this process has work under way that will end by itself. */
import { beforeCallback } from "#runner/node";

/** Node's own names for what it waits for: names, connections and immediates. */
const REQUEST = /^(?:Immediate|Get\w+Req|QueryWrap|ConnectWrap|\w*ShutdownWrap)/;

export class Work {
  /** What the patches have heard begin, and whether each is sure to end. */
  readonly #pending = new Set<{ isSure: boolean }>();
  /** A request's child processes and addons' jobs, each by the function that ends the wait for it. */
  readonly #unseen = new Set<() => void>();
  /** Requests that outlasted our patience. As many are overlooked from then on. */
  #standing = 0;

  /** Returns a function to call at its end. */
  begin(isSure = false): () => void {
    const work = { isSure };
    this.#pending.add(work);
    return () => void this.#pending.delete(work);
  }

  /** Waits for the first callback of a resource whose work no patch sees. */
  beginUnseen(id: number): void {
    const end = (): void => void (stop(), this.#unseen.delete(end));
    const stop = beforeCallback(id, end);
    this.#unseen.add(end);
  }

  get hasUnseen(): boolean {
    return this.#unseen.size > 0;
  }

  get isBusy(): boolean {
    if (this.#pending.size > 0) return true;
    const requests = countRequests();
    this.#standing = Math.min(this.#standing, requests);
    return requests > this.#standing;
  }

  stopWaiting(): void {
    for (const work of this.#pending) if (!work.isSure) this.#pending.delete(work);
    for (const end of this.#unseen) end();
    this.#standing = countRequests();
  }
}

const countRequests = (): number => process.getActiveResourcesInfo().filter((name) => REQUEST.test(name)).length;
