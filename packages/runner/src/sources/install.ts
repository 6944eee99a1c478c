/** Connects each patch of Node to its source of steps. */
import { syncBuiltinESMExports } from "node:module";
import { type ClockGate, patchClocks } from "../node/clocks.js";
import { currentContext, isOutside, onResource } from "../node/context.js";
import { patchFetch } from "../node/fetch.js";
import { patchFiles } from "../node/files.js";
import { patchHandleStreams } from "../node/handle-streams.js";
import { isKnownResource, patchJobs, watchJob } from "../node/jobs.js";
import { patchPeers } from "../node/peers.js";
import { need } from "../node/replace.js";
import { patchSharedUse } from "../node/shared-use.js";
import { patchSockets } from "../node/sockets.js";
import { patchTimers, type TimerGate } from "../node/timers.js";
import { drain } from "../node/turns.js";
import { isCalledByUsers } from "../record/lines.js";
import { fileGate } from "./files.js";
import { setModuleTimer } from "./module-timers.js";
import { peerGate } from "./peers.js";
import { RealWork } from "./real-work.js";
import { activeRun, currentScope, virtualScope } from "./scope.js";
import { fetchGate, socketGate } from "./sockets/in-process.js";
import { jobGate } from "./thread-pool.js";
import { TimerIds, VirtualCallback, VirtualImmediate, VirtualTimer } from "./timers.js";
import { Unscheduled } from "./unscheduled.js";

const timerGate: TimerGate = {
  timers(replacement) {
    const scope = currentScope();
    if (scope?.task.role === "module") return setModuleTimer;
    if (scope) return scope.run.isVirtual ? (...args) => new VirtualTimer(scope, ...args) : undefined;
    // What a real callback sets while a run is under way, as in a server of the test's own, stays real.
    const isBetweenRuns = !activeRun()?.moduleScope && !isOutside(currentContext());
    return isBetweenRuns && isCalledByUsers(replacement) ? setModuleTimer : undefined;
  },
  immediates() {
    const scope = virtualScope();
    return scope && ((callback) => new VirtualImmediate(scope, callback));
  },
  clear(handle) {
    const isNumber = typeof handle === "number" || typeof handle === "string";
    const timer = isNumber ? virtualScope()?.run.source(TimerIds).byId.get(Number(handle)) : handle;
    if (timer instanceof VirtualCallback) timer[Symbol.dispose]();
    return timer instanceof VirtualCallback;
  },
};

const clockGate: ClockGate = {
  read(clock) {
    const run = virtualScope()?.run;
    return run && run.epoch[clock] + run.kernel.clock.read();
  },
  random() {
    const scope = virtualScope();
    return scope && (scope.task.random ??= scope.run.kernel.randomFor(scope.task))();
  },
};

function noteResource(id: number, type: string, resource: object): void {
  if (type === "TickObject") return;
  const scope = virtualScope();
  if (!scope || watchJob(jobGate, id, type, resource)) return;
  // One of Node's own modules has set it.
  if (type === "Immediate") scope.run.source(RealWork).soon();
  else if (!isKnownResource(type, resource)) scope.run.source(Unscheduled).watch(id, type, scope);
}

export function installSources(): void {
  need(typeof drain === "function", "its queue of ticks cannot be run");
  patchSharedUse();
  patchTimers(timerGate);
  patchClocks(clockGate);
  patchFiles(fileGate);
  patchJobs(jobGate);
  patchHandleStreams(jobGate);
  patchPeers(peerGate);
  patchSockets(socketGate);
  patchFetch(fetchGate);
  onResource(noteResource);
  syncBuiltinESMExports();
}
