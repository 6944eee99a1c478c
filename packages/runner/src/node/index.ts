/** `#runner/node`: the patches that a service's agent shares. Each process of a service loads it, so it loads little. */
export {
  beforeCallback,
  capture,
  carryContexts,
  currentContext,
  enter,
  isOutside,
  onResource,
  outside,
} from "./context.js";
export { type FileCall, type FileGate, patchFiles, type SystemCall } from "./files.js";
export { isKnownResource, type JobGate, patchJobs, watchJob } from "./jobs.js";
export { keepStacks, stacksBehind } from "./stacks.js";
