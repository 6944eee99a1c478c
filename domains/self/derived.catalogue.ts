/** Every derived mutant of the codec, and of the oracle outside the linearizability checker. */
import { catalogue } from "inquest/mutate";
import { depth, values } from "./codec/codec.scenario.js";
import { EQUIVALENT } from "./equivalent.js";
import { ORACLE_SCENARIOS } from "./oracle/all.js";

const ORACLE = `claim completes conforms guard json-schema judge key looks missing-fields ordering predicates reading
  selectors tally test-source`.split(/\s+/);
const EVIDENCE = ["verdict", "value/built-ins", "value/codec", "value/gap"];

export default catalogue({
  scenarios: [...ORACLE_SCENARIOS, values, depth],
  generate: [
    ...ORACLE.map((name) => `../../packages/oracle/src/${name}.ts`),
    ...EVIDENCE.map((name) => `../../packages/evidence/src/${name}.ts`),
    "../../packages/algorithms/src/bisect.ts",
  ],
  equivalent: EQUIVALENT,
});
