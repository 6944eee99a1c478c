/** Crypto, zlib and DNS. The end of each job is a step. */
import type { JobGate } from "../node/jobs.js";
import { isOpeningSocket } from "../node/sockets.js";
import { Completion } from "./completion.js";
import { RealWork } from "./real-work.js";
import { isScheduled, virtualScope } from "./scope.js";
import { VirtualTimer } from "./timers.js";

export const jobGate: JobGate = {
  job(name) {
    const scope = virtualScope();
    if (!scope) return undefined;
    // A name server may never answer. All else is computing.
    const end = scope.run.source(RealWork).begin(name.startsWith("dns.") ? undefined : Infinity);
    const isStep = isScheduled(scope) && !isOpeningSocket();
    const completion = isStep ? new Completion(scope, name, [], scope.call === undefined) : undefined;
    return (deliver) => {
      end();
      if (completion) completion.offer(deliver);
      else deliver();
    };
  },

  wait: () => virtualScope()?.run.source(RealWork).begin(Infinity),

  soon: () => virtualScope()?.run.source(RealWork).soon(),

  timeout() {
    const scope = virtualScope();
    return (
      scope &&
      ((callback, milliseconds) => {
        const timer = new VirtualTimer(scope, callback, milliseconds, false).unref();
        return () => timer.close();
      })
    );
  },
};
