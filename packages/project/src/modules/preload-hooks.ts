/** The module hooks of a process or thread that a mutant's run starts. */
export { adopt as initialize } from "./sharing.js";
export { load } from "./sources.js";
