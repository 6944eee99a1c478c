export { failureOf, grouped } from "./findings.js";
export { offerFor } from "./offer.js";
export type { Played } from "./play/first-pass.js";
export { type Probed, probeService } from "./probe.js";
