/** Holds the end of each of a request's `node:crypto` jobs. Compression is only waited for. */
import { capture, currentContext, isOutside, type JobGate } from "#runner/node";
import type { ProcessState } from "./process-state.js";
import { currentOwner } from "./owners.js";

export function jobGateOf(agent: ProcessState): JobGate {
  return {
    job(name) {
      if (!name.startsWith("crypto.") || isOutside(currentContext())) return undefined;
      const end = agent.work.begin(true);
      if (!agent.serves(currentOwner())) return (deliver) => (end(), deliver());
      const context = capture(currentContext());
      let [isReleased, finish]: [boolean, (() => void) | undefined] = [false, undefined];
      // It is told of as it begins, since the order in which jobs end is chance.
      agent.hold({ kind: "completion", name, ...agent.origin() }, () => {
        isReleased = true;
        if (finish) context.runInAsyncScope(finish);
      });
      return (deliver) => {
        end();
        if (isReleased) deliver();
        else finish = deliver;
      };
    },
    wait: () => agent.work.begin(),
    soon: () => undefined,
    timeout: () => undefined,
  };
}
