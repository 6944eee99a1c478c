/** Compiles a JSON Schema as people write or generate one: by any draft since 4, or as a part of OpenAPI. */
import { createRequire } from "node:module";
import type { Ajv, Options, ValidateFunction } from "ajv";

const require = createRequire(import.meta.url);

type Schema = Record<string, unknown>;

/** What OpenAPI and zod add to describe a value. A `discriminator` only names the branch that `oneOf` would find. */
const ANNOTATIONS = ["discriminator", "example", "externalDocs", "id", "xml"];
const HOLDS_ONE = `additionalItems additionalProperties contains contentSchema else if items not propertyNames then
  unevaluatedItems unevaluatedProperties allOf anyOf oneOf prefixItems`.split(/\s+/);
const HOLDS_NAMED = "$defs definitions dependencies dependentSchemas patternProperties properties schemas".split(" ");

/** Our own keyword. ajv takes a `Map` for an object with no fields, which fits nearly any schema. */
const JSON_ONLY = "inquestJsonOnly";
const LOOKS_INSIDE = /^(?:type|required)$|(?:properties|propertyNames|items)$/i;
/** Another. ajv takes `NaN` and the infinities for no numbers, so that they are within any bound. */
const FINITE_ONLY = "inquestFiniteOnly";
const LOOKS_AT_NUMBERS = /(?:minimum|maximum|multipleOf)$/i;

const isSchema = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Throws if the schema is not valid, or would not check what it seems to. */
export function compileSchema(schema: object | boolean): ValidateFunction {
  const { $schema = "", $async } = Object(schema) as { $schema?: string; $async?: boolean };
  if ($async) throw new Error("an $async schema gives no answer at once");
  const dialect = dialectOf($schema);
  const { default: Validator } = require(`ajv/dist/${dialect}.js`) as { default: new (options: Options) => Ajv };
  // `strictSchema` stays on: a misspelt keyword would otherwise accept everything.
  const ajv = new Validator({
    strictTypes: false,
    strictTuples: false,
    allowMatchingProperties: true,
    ownProperties: true,
    keywords: ["$anchor", "components"],
    code: { regExp: Object.assign(regExpOf, { code: "regExpOf" }) },
  });
  (require("ajv-formats") as (ajv: Ajv) => void)(ajv);
  addInternationalFormats(ajv);
  ajv.removeKeyword("multipleOf").addKeyword({
    keyword: "multipleOf",
    type: "number",
    errors: false,
    validate: (step: number, value: number) => isMultiple(value, step),
    error: { message: ({ schema: step }) => `must be multiple of ${step}` },
  });
  ajv.addKeyword({
    keyword: JSON_ONLY,
    before: "maxProperties",
    type: "object",
    errors: false,
    validate: (_: true, value: object) => /^\[object (?:Object|Error)\]$/.test(Object.prototype.toString.call(value)),
    error: { message: "must be a JSON object, not a Map, a Set, a Date or bytes" },
  });
  ajv.addKeyword({
    keyword: FINITE_ONLY,
    errors: false,
    validate: (_: true, value: unknown) => typeof value !== "number" || Number.isFinite(value),
    error: { message: "must be a finite number" },
  });
  return ajv.compile(modernised(schema, (format) => format in ajv.formats) as Schema);
}

function dialectOf(address: string): string {
  if (/draft-0[467]/.test(address)) return "ajv";
  if (/2019-09/.test(address)) return "2019";
  if (address === "" || /2020-12|spec\.openapis\.org|json-schema\.org\/schema/.test(address)) return "2020";
  throw new Error(`its $schema, ${address}, is not a draft from 4 to 2020-12`);
}

/** A copy that says the same in the words that ajv knows. */
function modernised(schema: unknown, knowsFormat: (format: string) => boolean): unknown {
  if (Array.isArray(schema)) return schema.map((each) => modernised(each, knowsFormat));
  if (!isSchema(schema)) return schema;
  const within = (value: unknown): unknown => modernised(value, knowsFormat);
  const entries = Object.entries(schema)
    .filter(([key]) => key !== "$schema" && !key.startsWith("x-") && !ANNOTATIONS.includes(key))
    .map(([key, value]) => {
      if (HOLDS_NAMED.includes(key) && isSchema(value))
        return [key, Object.fromEntries(Object.entries(value).map(([name, each]) => [name, within(each)]))];
      return [key, HOLDS_ONE.includes(key) || key === "components" ? within(value) : value];
    });
  const { nullable, ...copy } = Object.fromEntries(entries) as Schema;

  for (const [bound, exclusive] of [
    ["minimum", "exclusiveMinimum"],
    ["maximum", "exclusiveMaximum"],
  ] as const) {
    // In draft 4 and OpenAPI 3.0 it is a flag on the bound.
    if (copy[exclusive] === true) copy[exclusive] = copy[bound];
    else if (copy[exclusive] === false) delete copy[exclusive];
  }
  // zod names each of its checks as a format, and gives the check itself as a pattern.
  const { format, pattern, allOf, contentEncoding } = copy;
  const isOnlyName = pattern !== undefined || allOf !== undefined || contentEncoding !== undefined;
  if (typeof format === "string" && !knowsFormat(format) && isOnlyName) delete copy["format"];

  if (Object.keys(copy).some((key) => LOOKS_INSIDE.test(key))) copy[JSON_ONLY] = true;
  if (Object.keys(copy).some((key) => LOOKS_AT_NUMBERS.test(key))) copy[FINITE_ONLY] = true;

  if (nullable !== true) return copy;
  if (copy["type"] !== undefined) return { ...copy, nullable };
  // What a reference may point to stays where it is.
  const { $defs, definitions, components, $id, ...rules } = copy;
  return { $defs, definitions, components, $id, if: { type: "null" }, else: rules };
}

/** A pattern such as `\-` is an error under the `u` flag, and plain to every other reader. */
function regExpOf(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

/** The drafts' formats that ajv-formats lacks, each by its ASCII counterpart; and zod's one that has no pattern. */
function addInternationalFormats(ajv: Ajv): void {
  const counterparts = {
    iri: "uri",
    "iri-reference": "uri-reference",
    "idn-email": "email",
    "idn-hostname": "hostname",
  };
  for (const [name, format] of Object.entries(counterparts)) {
    let fits: ValidateFunction | undefined;
    ajv.addFormat(name, (text) => (fits ??= ajv.compile({ format }))(text.replace(/[^\0-\x9f]/gu, "a")));
  }
  ajv.addFormat("jwt", /^[\w-]+\.[\w-]+\.[\w-]*$/);
}

/** JSON's numbers are decimal, so 19.99 is a multiple of 0.01, though in binary their quotient is not whole. */
function isMultiple(value: number, step: number): boolean {
  const [a, b] = [decimalOf(value), decimalOf(step)];
  const scaled = ({ digits, exponent }: typeof a): bigint =>
    digits * 10n ** BigInt(exponent - Math.min(a.exponent, b.exponent));
  return scaled(a) % scaled(b) === 0n;
}

function decimalOf(value: number): { digits: bigint; exponent: number } {
  const [, whole, fraction = "", exponent] = /^(-?\d)(?:\.(\d+))?e(.+)$/.exec(value.toExponential())!;
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}
