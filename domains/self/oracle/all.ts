import { dialects, outputs } from "./conforms.scenario.js";
import { fields, sources } from "./fields.scenario.js";
import guard from "./guard.scenario.js";
import looks from "./looks.scenario.js";
import ordering from "./ordering.scenario.js";
import predicates from "./predicates.scenario.js";
import { formats, refused, strict, written } from "./schemas.scenario.js";
import tally from "./tally.scenario.js";

const SCHEMAS = [outputs, dialects, written, formats, strict, refused];

export const ORACLE_SCENARIOS = [predicates, guard, ordering, tally, fields, sources, looks, ...SCHEMAS];
