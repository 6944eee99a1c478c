export { type Address, parseAddress } from "./address.js";
export { Call, type CallOptions } from "./caller/call.js";
export { mutantLanes } from "./jobs/mutant.js";
export { rangeLanes } from "./jobs/range.js";
export { serve, type ServeOptions } from "./worker/serve.js";
