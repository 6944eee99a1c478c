import { createRequire } from "node:module";
import type { Ajv, SchemaObject, ValidateFunction } from "ajv";

let ajv: Ajv | undefined;

/**
 * A check of data from disk against a JSON Schema. It returns what is wrong, or `undefined`.
 * Ajv loads at the first check: it costs more than most commands take.
 */
export function shapeCheck(schema: SchemaObject): (value: unknown) => string | undefined {
  let validate: ValidateFunction | undefined;
  return (value) => {
    ajv ??= new (createRequire(import.meta.url)("ajv") as typeof import("ajv")).Ajv({
      strict: false,
      meta: false,
      validateSchema: false,
      code: { optimize: false },
    });
    validate ??= ajv.compile(schema);
    if (validate(value)) return undefined;
    const { instancePath, message } = validate.errors![0]!;
    return `${instancePath || "it"} ${message}`;
  };
}
