export type { ReadOptions } from "./format.js";
export { har } from "./har/har.js";
export { type History, looksLikeHistory, readHistory } from "./history.js";
export { TIME_UNITS } from "./jepsen/time-unit.js";
export { rolloutRun } from "./rollout/format.js";
export { Source } from "./source/source.js";
