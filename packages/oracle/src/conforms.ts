import type { ValidateFunction } from "ajv";
import { type Action, BadInput, type Call, messageOf, type Observation } from "#evidence";
import { type Claim, fail, idsOf, noEvidence, pass } from "./claim.js";
import { compileSchema } from "./json-schema.js";
import { Reading } from "./reading.js";
import { needSelector, type Selector } from "./selectors.js";

/** Each observation's value, or each action's output, fits a JSON Schema, with no coercion. */
export function conforms<E extends Observation | Action | Call>(events: Selector<E>, schema: object | boolean): Claim {
  needSelector(events, "conforms");
  const validate = compile(schema);
  const fits = (event: E): boolean => validate(event.kind === "observation" ? event.value : event.output);
  return {
    predicate: "conforms",
    judge(run) {
      const reading = new Reading(run);
      const selected = reading.select(events).filter(mayHaveValue);
      const misfit = selected.find((event) => reading.test(fits, event) === false);
      if (misfit) {
        const { instancePath, message } = validate.errors![0]!;
        return fail("counterexample", `${instancePath || "the value"} ${message}`, [misfit.id]);
      }
      const held = pass(`every match of ${events.label} fits the schema`, idsOf(selected));
      return reading.doubt ?? (selected.length === 0 ? noEvidence(events.label) : held);
    },
  };
}

/** An action that threw has no output to check. One whose outcome is unknown may have had one. */
const mayHaveValue = (event: Observation | Action | Call): boolean =>
  event.kind === "observation" || event.outcome === "ok" || event.outcome === "unknown";

function compile(schema: object | boolean): ValidateFunction {
  try {
    return compileSchema(schema);
  } catch (error) {
    throw new BadInput(`conforms(): the schema is not valid: ${messageOf(error)}`);
  }
}
