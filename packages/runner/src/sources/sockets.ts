/** Sockets. A request is waited for, and is no step. */
import type { SocketGate } from "../node/sockets.js";
import { RealWork } from "./real-work.js";
import { scopeOf, virtualScope } from "./scope.js";

/** Milliseconds for which a request holds back the next step. */
const PATIENCE_MS = 250;

let activeFetch: typeof fetch | undefined;

/** Has global `fetch` answered in Node's place, even through a reference that a module took as it loaded. */
export const answerFetch = (answer: typeof fetch | undefined): void => void (activeFetch = answer);

export const socketGate: SocketGate = {
  wait() {
    const scope = virtualScope();
    scope?.act?.markEffect();
    return scope?.run.source(RealWork).begin(scope.call?.patience ?? PATIENCE_MS);
  },
  // What an ended run left behind stays with that run's answer, which by then refuses.
  fetcher: () => activeFetch ?? scopeOf()?.run.fetch,
};
