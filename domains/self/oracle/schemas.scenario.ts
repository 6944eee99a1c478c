import { type Case, table } from "../table.js";
import { compileSchema } from "./subject.js";

/** The dialect that is quickest to compile. */
const DRAFT_7 = "https://json-schema.org/draft-07/schema#";
const TEXT = { type: "string" };

type Row = [schema: object | boolean, fits: unknown[], misfits: unknown[]];

/** A schema is slow to compile, so each row is a field of one schema. The answer names the values that it gets wrong. */
function wrongIn(rows: Record<string, Row>, rest: object = { $schema: DRAFT_7 }): string {
  const all = Object.entries(rows);
  const validate = compileSchema({ ...rest, properties: Object.fromEntries(all.map(([name, [it]]) => [name, it])) });
  const wrong = all.flatMap(([name, [, fits, misfits]]) =>
    [...fits, ...misfits].flatMap((value, at) => (validate({ [name]: value }) === at < fits.length ? [] : name + at)),
  );
  return wrong.join() || "none";
}

const AS_WRITTEN: Record<string, Row> = {
  annotations: [{ ...TEXT, id: "A", example: 1, "x-a": 1, xml: {}, externalDocs: {}, discriminator: {} }, ["a"], [1]],
  id: [{ not: { const: { id: 1 } } }, [{}], [{ id: 1 }]],
  branches: [{ anyOf: [{ ...TEXT, example: 1 }, false] }, ["a"], [1]],
  dependencies: [{ dependencies: { a: ["b"] } }, [{ a: 1, b: 1 }], [{ a: 1 }]],
  overlap: [{ properties: { a: TEXT }, patternProperties: { "^a": { minLength: 1 } } }, [{ a: "a" }], [{ a: "" }]],
  above: [{ minimum: 1, exclusiveMinimum: true }, [2], [1]],
  below: [{ maximum: 1, exclusiveMaximum: true }, [0], [1]],
  upTo: [{ maximum: 1, exclusiveMaximum: false }, [1], [2]],
  under: [{ exclusiveMaximum: 1 }, [0], [1]],
  nullable: [{ ...TEXT, nullable: true }, [null, "a"], [1]],
  listed: [{ ...TEXT, nullable: true, enum: ["a"] }, ["a"], [null]],
  untyped: [{ nullable: true, enum: ["a"], definitions: { a: TEXT } }, [null, "a"], ["b"]],
  reference: [{ $ref: "#/properties/untyped/definitions/a" }, ["a"], [null]],
  component: [{ $ref: "#/components/schemas/A" }, ["a"], [1]],
  escape: [{ pattern: "^\\d\\-\\d$" }, ["1-2"], ["12"]],
  letter: [{ pattern: "^\\p{L}$" }, ["é"], ["p{L}"]],
};

const FORMATS: Record<string, Row> = {
  named: [{ format: "starts_with", pattern: "^a" }, ["a"], ["b"]],
  namedAll: [{ format: "includes", allOf: [{ pattern: "a" }] }, ["a"], ["b"]],
  encoded: [{ format: "base64url", contentEncoding: "base64url" }, ["a"], []],
  known: [{ format: "date", pattern: "^2" }, ["2020-01-01"], ["2"]],
  jwt: [{ format: "jwt" }, ["a.b.c"], ["a.b"]],
  iri: [{ format: "iri" }, ["https://例え.jp/ü"], ["no iri"]],
  relative: [{ format: "iri-reference" }, ["ü"], ["no iri"]],
  address: [{ format: "idn-email" }, ["é@例え.jp"], ["josé"]],
  host: [{ format: "idn-hostname" }, ["例.jp"], ["no host"]],
};

const STRICT: Record<string, Row> = {
  cents: [{ multipleOf: 0.01 }, [19.99, 20, -0.07, "a"], [19.991, Infinity]],
  bounded: [{ minimum: 0, title: "a" }, [0, "a"], [NaN, -Infinity]],
  fours: [{ multipleOf: 4 }, [20, 12], [10, 0.4]],
  object: [{ type: "object", title: "a" }, [{}, new Error("a")], [new Map()]],
  items: [{ items: TEXT }, [["a"], 1], [new Set([1])]],
  anything: [{ minLength: 0 }, [new Map(), NaN], []],
};

function complaint(schema: object, value: unknown): string {
  const validate = compileSchema({ $schema: DRAFT_7, ...schema });
  validate(value);
  return validate.errors![0]!.message!;
}

const COMPONENTS = { $schema: DRAFT_7, components: { schemas: { A: { ...TEXT, example: "" } } } };

export const written = table("schemas as written", {
  "a schema checks what it seems to": [["OpenAPI and older drafts", "none", () => wrongIn(AS_WRITTEN, COMPONENTS)]],
});

export const formats = table("schemas' formats", {
  "a format checks what it names": [["zod's and the international ones", "none", () => wrongIn(FORMATS)]],
});

export const strict = table("schemas and JSON", {
  "a value is read as JSON would have it": [
    ["decimals and objects", "none", () => wrongIn(STRICT)],
    ["no multiple", "must be multiple of 2", () => complaint({ multipleOf: 2 }, 1)],
    ["no number", "must be a finite number", () => complaint({ exclusiveMaximum: 2 }, NaN)],
    [
      "no object",
      "must be a JSON object, not a Map, a Set, a Date or bytes",
      () => complaint({ required: ["a"] }, new Map()),
    ],
  ],
});

export const refused = table("schemas that check nothing", {
  "a schema that would not check what it seems to is refused": Object.entries({
    "its $schema, mine, is not a draft from 4 to 2020-12": { $schema: "mine" },
    'unknown format "emial" ignored in schema at path "#"': { format: "emial" },
    'strict mode: unknown keyword: "minLenght"': { minLenght: 1 },
    "schema is invalid: data/properties must be object": { properties: [] },
    "schema is invalid: data/not must be object,boolean": { not: null },
    "schema is invalid: data/format must be string": { format: 1, pattern: "a" },
  }).map(([message, schema]): Case => [
    message,
    `throws Error: ${message}`,
    () => typeof compileSchema({ $schema: DRAFT_7, ...schema }),
  ]),
});
