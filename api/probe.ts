/** What the scenario files that `inquest probe` writes are made of. */
// Not through `#probe`, which would load the command's workers too.
export { fromEnvironment, probe, type ProbeOptions } from "../packages/probe/src/scenarios.js";
