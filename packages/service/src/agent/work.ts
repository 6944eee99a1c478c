/** Knows whether this process has work under way that will end by itself. */
import * as hooks from "node:async_hooks";

/** Node's own names for what it waits for: files, names, connections and immediates. */
const REQUEST = /^(?:Immediate|FSReq|CloseReq|Get\w+Req|QueryWrap|ConnectWrap|\w*ShutdownWrap)/;
const PROVIDERS = (hooks as { asyncWrapProviders?: object }).asyncWrapProviders ?? {};
const NOT_ADDONS = new Set([...Object.keys(PROVIDERS), "Timeout", "Immediate", "TickObject", "Microtask"]);

interface Resource {
  write?(...args: unknown[]): unknown;
}

export class Work {
  /** What will call back once: a child process, an addon's job, a piece of compression. */
  readonly #pending = new Set<number>();
  /** Requests that outlasted our patience, such as a read of a pipe. As many are overlooked from then on. */
  #standing = 0;

  /** Hears of a resource that a request has made. */
  began(id: number, type: string, resource: Resource): void {
    const pending = this.#pending;
    if (type === "PROCESSWRAP" || !(NOT_ADDONS.has(type) || resource instanceof hooks.AsyncResource)) pending.add(id);
    if (type !== "ZLIB") return;
    const { write } = resource;
    resource.write = function (...args) {
      pending.add(id);
      return write!.apply(this, args);
    };
  }

  calledBack(id: number): void {
    this.#pending.delete(id);
  }

  get isBusy(): boolean {
    const requests = countRequests();
    this.#standing = Math.min(this.#standing, requests);
    return this.#pending.size > 0 || requests > this.#standing;
  }

  stopWaiting(): void {
    this.#pending.clear();
    this.#standing = countRequests();
  }
}

const countRequests = (): number => process.getActiveResourcesInfo().filter((name) => REQUEST.test(name)).length;
