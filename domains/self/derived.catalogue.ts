/** Every derived mutant of the codec, and of the oracle outside the linearizability checker. */
import { catalogue } from "inquest/mutate";
import { depth, values } from "./codec/codec.scenario.js";
import { EQUIVALENT } from "./equivalent.js";
import { ORACLE_SCENARIOS } from "./oracle/all.js";

const ORACLE = "claim completes conforms guard judge key ordering predicates reading selectors tally".split(" ");
const EVIDENCE = ["verdict", "value/built-ins", "value/codec", "value/gap"];

export default catalogue({
  scenarios: [...ORACLE_SCENARIOS, values, depth],
  generate: [
    ...ORACLE.map((name) => `../../packages/oracle/src/${name}.ts`),
    ...EVIDENCE.map((name) => `../../packages/evidence/src/${name}.ts`),
  ],
  equivalent: EQUIVALENT,
});
