import { dialects, outputs } from "./conforms.scenario.js";
import guard from "./guard.scenario.js";
import ordering from "./ordering.scenario.js";
import predicates from "./predicates.scenario.js";
import tally from "./tally.scenario.js";

export const ORACLE_SCENARIOS = [predicates, guard, ordering, tally, outputs, dialects];
