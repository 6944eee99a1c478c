export type { ReadOptions } from "./format.js";
export { type History, readHistory } from "./history.js";
